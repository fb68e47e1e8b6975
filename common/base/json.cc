#include "common/base/json.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include <map>

namespace fanjoin {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using PrettyWriter = rapidjson::PrettyWriter<rapidjson::StringBuffer>;

constexpr int kNotRepeated = -1;

template <typename Writer>
void WriteString(absl::string_view text, Writer& writer) {
  writer.String(text.empty() ? "" : text.data(), static_cast<rapidjson::SizeType>(text.size()));
}

void WriteMessage(const Message& message, PrettyWriter& writer, const LazyElements* lazy = nullptr);

// Only text and messages are ever repeated.
void WriteValue(const Message& message, const FieldDescriptor* field, int index,
                PrettyWriter& writer) {
  const auto& fields = *message.GetReflection();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return WriteMessage(index == kNotRepeated ? fields.GetMessage(message, field)
                                                : fields.GetRepeatedMessage(message, field, index),
                          writer);
    case FieldDescriptor::CPPTYPE_STRING:
      return WriteString(index == kNotRepeated ? fields.GetString(message, field)
                                               : fields.GetRepeatedString(message, field, index),
                         writer);
    case FieldDescriptor::CPPTYPE_ENUM:
      return WriteString(fields.GetEnum(message, field)->name(), writer);
    case FieldDescriptor::CPPTYPE_BOOL:
      writer.Bool(fields.GetBool(message, field));
      return;
    case FieldDescriptor::CPPTYPE_DOUBLE:
      writer.Double(fields.GetDouble(message, field));
      return;
    case FieldDescriptor::CPPTYPE_UINT32:
      writer.Uint(fields.GetUInt32(message, field));
      return;
    default:
      writer.Uint64(fields.GetUInt64(message, field));
  }
}

void WriteMap(const Message& message, const FieldDescriptor* field, PrettyWriter& writer) {
  std::map<std::string, const Message*> entries;
  for (int i = 0; i < message.GetReflection()->FieldSize(message, field); ++i) {
    const Message& entry = message.GetReflection()->GetRepeatedMessage(message, field, i);
    entries[entry.GetReflection()->GetString(entry, field->message_type()->map_key())] = &entry;
  }
  writer.StartObject();
  for (const auto& [key, entry] : entries) {
    WriteString(key, writer);
    WriteValue(*entry, field->message_type()->map_value(), kNotRepeated, writer);
  }
  writer.EndObject();
}

void WriteMessage(const Message& message, PrettyWriter& writer, const LazyElements* lazy) {
  const auto& fields = *message.GetReflection();
  writer.StartObject();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    if (field->has_presence() && !fields.HasField(message, field)) continue;
    WriteString(field->name(), writer);
    if (field->is_map()) {
      WriteMap(message, field, writer);
    } else if (field->is_repeated()) {
      writer.StartArray();
      for (int n = 0; n < fields.FieldSize(message, field); ++n) {
        WriteValue(message, field, n, writer);
      }
      const size_t more = lazy != nullptr && lazy->field == field->number() ? lazy->count : 0;
      for (size_t n = 0; n < more; ++n) WriteMessage(lazy->element(n), writer);
      writer.EndArray();
    } else {
      WriteValue(message, field, kNotRepeated, writer);
    }
  }
  writer.EndObject();
}

std::string Print(const Message& message, const LazyElements* lazy) {
  rapidjson::StringBuffer buffer;
  PrettyWriter writer(buffer);
  writer.SetIndent(' ', 2);
  writer.SetMaxDecimalPlaces(3);
  WriteMessage(message, writer, lazy);
  buffer.Put('\n');
  return {buffer.GetString(), buffer.GetSize()};
}

}  // namespace

void AppendJsonString(absl::string_view text, std::string& json) {
  thread_local rapidjson::StringBuffer buffer;
  thread_local rapidjson::Writer writer(buffer);
  buffer.Clear();
  writer.Reset(buffer);
  WriteString(text, writer);
  json.append(buffer.GetString(), buffer.GetSize());
}

std::string ToJson(const Message& message) { return Print(message, nullptr); }

std::string ToJson(const Message& message, const LazyElements& lazy) {
  return Print(message, &lazy);
}

}  // namespace fanjoin
