#include "common/job/parse_document.h"

#include <re2/re2.h>

#include "common/base/json.h"
#include "common/base/text.h"
#include "common/job/parse_condition.h"

namespace fanjoin {
namespace {

using Kind = Shape::Kind;

Shape ParseShape(Scope& scope, const Yaml& node, Shape* array);

bool IsDirective(const std::string& key) { return key.starts_with('$') && !key.starts_with("$$"); }

Shape ParseScalar(Scope& scope, const Yaml& node) {
  static const RE2 kLiteral(R"(true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?)");
  const std::string text = node.Text();
  Shape shape;
  if (text.starts_with('$')) {
    const Parameter& parameter = scope.FindParameter(node, text);
    AppendJson(parameter.type, parameter.value, shape.json);
  } else if (!node.is_quoted() && RE2::FullMatch(text, kLiteral)) {
    shape.json = text;
  } else if (text.find('.') != std::string::npos && text.find(' ') == std::string::npos &&
             !RE2::FullMatch(text, kLiteral)) {
    shape = {.kind = Kind::kColumn, .column = scope.FindColumn(node, text)};
  } else {
    node.Fail(Quoted(text), " is neither table.column nor $parameter; for literal text, write ",
              "{$text: ", Quoted(text), "}");
  }
  return shape;
}

Shape ParseText(Scope& scope, const Yaml& node) {
  Shape shape{.kind = Kind::kTemplate,
              .text = ParseTemplate(scope, node, [](auto text) { return std::string(text); })};
  if (!shape.text.columns.empty()) return shape;
  Shape constant;
  AppendJson(Type::kText, TextValue(shape.text.texts.front()), constant.json);
  return constant;
}

Shape ParseArray(Scope& scope, const Yaml& node) {
  const std::vector<Yaml> elements = node.List();
  if (elements.size() != 1) node.Fail("an array shows one element, which stands for all of them");
  Shape array{.kind = Kind::kArray};
  array.children.push_back(ParseShape(scope, elements.front(), &array));
  return array;
}

// `array` is the array whose element this is, if any.
Shape ParseMap(Scope& scope, const Yaml& node, Shape* array) {
  Shape object{.kind = Kind::kObject};
  std::vector<std::string> keys;
  for (const auto& [key, value] : node.Entries()) {
    if (!IsDirective(key)) {
      object.children.push_back(ParseShape(scope, value, nullptr));
      keys.push_back(object.children.back().key = key.substr(key.starts_with('$') ? 1 : 0));
    } else if (value.Choose("key", key, {"$per", "$where", "$keep", "$value", "$text"}) < 2) {
      if (array == nullptr) value.Fail(key, " belongs in an array's element");
      if (key == "$per") array->per = scope.FindColumns(value);
      if (key == "$where") array->where = ParseConditions(scope, value, std::nullopt);
    }
  }
  for (const Yaml& key : node["$keep"].List()) {
    object.children[key.Choose("key", key.Text(), keys)].keep = true;
  }
  const Yaml value = node["$value"];
  const Yaml text = node["$text"];
  if (!value && !text) return object;
  if (!keys.empty() || (value && text)) node.Fail("$value or $text takes the place of other keys");
  return text ? ParseText(scope, text) : ParseShape(scope, value, nullptr);
}

Shape ParseShape(Scope& scope, const Yaml& node, Shape* array) {
  if (!node) node.Fail("a value is missing");
  if (node.is_list()) return ParseArray(scope, node);
  return node.is_map() ? ParseMap(scope, node, array) : ParseScalar(scope, node);
}

}  // namespace

Shape ParseDocument(Scope& scope, const Yaml& node) { return ParseShape(scope, node, nullptr); }

Template ParseTemplate(Scope& scope, const Yaml& node, std::string (*spell)(absl::string_view)) {
  static const RE2 kPiece(R"((\{\{|\}\}|[^{}]+)|\{\s*([^{}\s]+)\s*\})");
  const std::string source = node.Text();
  re2::StringPiece rest(source);
  Template result;
  for (std::string text, name; RE2::Consume(&rest, kPiece, &text, &name);) {
    if (name.empty()) {
      result.texts.back() += text == "{{" || text == "}}" ? text.substr(1) : text;
    } else if (name.starts_with('$')) {
      result.texts.back() += spell(scope.FindParameter(node, name).value.text);
    } else {
      result.columns.push_back(scope.FindColumn(node, name));
      result.texts.emplace_back();
    }
  }
  if (!rest.empty()) node.Fail("a brace has no partner; write {{ or }} for the brace itself");
  return result;
}

}  // namespace fanjoin
