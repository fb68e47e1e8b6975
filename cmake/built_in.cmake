# Writes OUTPUT, which defines what common/base/built_in.h declares.
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 build "${digests}")
string(SUBSTRING ${build} 0 12 build)

foreach(path IN LISTS EMBEDDED CHART_JS)
  file(READ ${path} text)
  if(path STREQUAL CHART_JS)
    set(path chart.js)
  endif()
  string(APPEND files "      {\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"common/base/built_in.h\"

const char* fanjoin::BuildName() { return \"${VERSION}+${build}\"; }

std::map<std::string, const char*> fanjoin::BuiltInFiles() {
  return {
${files}  };
}
")
