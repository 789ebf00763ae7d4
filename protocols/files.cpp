#include "protocols/files.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocols/base64.hpp"
#include "protocols/blueprint.hpp"
#include "protocols/json.hpp"
#include "protocols/sha256.hpp"
#include "protocols/text.hpp"
#include "protocols/whole_file.hpp"
#include "tine/error.hpp"

namespace tine {
namespace {

constexpr const char* file_key = "$file";
constexpr std::size_t file_id_digits = 32;
/// About what providers count for a large picture, or for a page.
constexpr std::int64_t tokens_per_picture = 1500;

/// By its first bytes, since a name or a declared type is often wrong.
std::string_view media_type_of(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (bytes.starts_with("GIF8")) return "image/gif";
  if (bytes.starts_with("RIFF") && bytes.substr(0, 12).ends_with("WEBP")) return "image/webp";
  return trim(bytes.substr(0, 1024)).starts_with("%PDF-") ? pdf_type : "";
}

std::int64_t pages_in(std::string_view pdf) {
  const auto count = [pdf](std::string_view mark) {
    std::int64_t found = 0;
    for (std::size_t at = 0; (at = pdf.find(mark, at)) != std::string_view::npos; ++at) ++found;
    return found;
  };
  const std::int64_t pages =
      count("/Type /Page") + count("/Type/Page") - count("/Type /Pages") - count("/Type/Pages");
  // Its list of pages may be compressed.
  constexpr std::int64_t bytes_per_page = 100'000;
  constexpr std::int64_t most_guessed = 30;
  return pages > 0 ? pages : std::min(1 + (std::ssize(pdf) / bytes_per_page), most_guessed);
}

/// Outside text can imitate one, so none of it is trusted.
std::optional<FileRef> read_reference(std::string_view object) {
  const Json json = parse_json(object).value_or(nullptr);
  const auto amount = [&](const char* name) {
    const Json& number = member(json, name);
    return number.is_number_integer() ? std::clamp<std::int64_t>(number, 0, INT32_MAX) : 0;
  };
  FileRef file{text_member(json, "id"), one_line(text_member(json, "name")),
               text_member(json, "type"), amount("bytes"), amount("tokens")};
  const bool has_id = file.id.size() == file_id_digits &&
                      file.id.find_first_not_of("0123456789abcdef") == std::string::npos;
  const bool has_type =
      file.type.find_first_not_of("/abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  return has_id && has_type ? std::optional(file) : std::nullopt;
}

/// "1.png" is not named by "11.png", "my-1.png" or "1.png.pdf".
bool names_it(const Json& json, const std::string& name) {
  if (json.is_structured())
    return std::any_of(json.begin(), json.end(),
                       [&](const Json& inner) { return names_it(inner, name); });
  if (!json.is_string() || name.empty()) return false;
  const std::string text = ' ' + json.get<std::string>() + "  ";
  const auto is_in_name = [](unsigned char c) {
    return c < 0x80 && (std::isalnum(c) != 0 || c == '-' || c == '_');
  };
  for (std::size_t at = 1; (at = text.find(name, at)) != std::string::npos; ++at) {
    const std::size_t end = at + name.size();
    if (!is_in_name(text[at - 1]) && !is_in_name(text[text[end] == '.' ? end + 1 : end]))
      return true;
  }
  return false;
}

void add_new(std::vector<FileRef>& files, std::vector<FileRef> more) {
  for (FileRef& file : more) {
    if (std::ranges::count(files, file.id, &FileRef::id) == 0) files.push_back(std::move(file));
  }
}

}  // namespace

File File::read(const std::filesystem::path& path) {
  auto [bytes, error] = read_whole_file(path, std::string::npos);
  if (error) {
    throw Exception(ErrorCode::bad_input,
                    fmt::format("cannot read {}: {}", one_line(path.string()), error.message()));
  }
  return {path.filename(), std::move(bytes)};
}

void to_json(Json& json, const File& file) {
  json = {{file_key, {{"name", to_utf8(file.name)}, {"base64", to_base64(file.bytes)}}}};
}

Json FileRef::to_json() const {
  return {{file_key,
           {{"id", id}, {"name", name}, {"type", type}, {"bytes", bytes}, {"tokens", tokens}}}};
}

FileRef describe_file(const File& file, std::int64_t most_bytes) {
  FileRef described{.name = one_line(file.name, 200),
                    .type = std::string(media_type_of(file.bytes)),
                    .bytes = std::ssize(file.bytes)};
  const auto refuse = [&](const std::string& why) {
    throw Exception(ErrorCode::bad_input,
                    fmt::format("{} {}", described.name.empty() ? "a file" : described.name, why));
  };
  if (described.bytes > most_bytes)
    refuse(
        fmt::format("has {} bytes, and limits.file_bytes allows {}", described.bytes, most_bytes));
  if (described.type.empty()) refuse("is not a PNG, JPEG, GIF, WebP or PDF file");
  described.id = sha256({file.bytes}).substr(0, file_id_digits);
  described.tokens = tokens_per_picture * (described.type == pdf_type ? pages_in(file.bytes) : 1);
  // A reference ends at its first brace, and a name is also shown outside JSON.
  std::erase_if(described.name, [](char c) {
    return std::string_view("{}<>\"\\").find(c) != std::string_view::npos;
  });
  if (described.name.empty())
    described.name =
        fmt::format("{:.8}.{}", described.id, described.type.substr(described.type.find('/') + 1));
  return described;
}

File file_from_base64(std::string name, std::string_view text) {
  if (text.starts_with("data:")) text.remove_prefix(std::min(text.find(','), text.size() - 1) + 1);
  std::optional<std::string> bytes = from_base64(text);
  if (!bytes)
    throw Exception(ErrorCode::bad_input,
                    "a file must come as base64 or as a data: URL; Tine fetches no other URL");
  return {std::move(name), std::move(*bytes)};
}

void lift_files(Json& json, std::int64_t most_bytes, FileData& data, BadFile bad) {
  const Json& inner = member(json, file_key);
  if (json.size() != 1 || !member(inner, "base64").is_string()) {
    if (!json.is_structured()) return;
    for (Json& element : json) lift_files(element, most_bytes, data, bad);
    return;
  }
  try {
    const File file = file_from_base64(text_member(inner, "name"), text_member(inner, "base64"));
    const FileRef described = describe_file(file, most_bytes);
    data[described.id] = to_base64(file.bytes);
    json = described.to_json();
  } catch (const Exception& cause) {
    if (bad == BadFile::throws) throw;
    json = {{"omitted", cause.what()}};
  }
}

bool may_hold_files(std::string_view json) {
  return json.find(file_key) != std::string_view::npos;
}

std::vector<FileRef> files_in(std::string_view json) {
  constexpr std::string_view start = R"({"$file":{)";
  std::vector<FileRef> files;
  if (!may_hold_files(json)) return files;
  for (std::size_t at = 0; (at = json.find(start)) != std::string_view::npos;) {
    json.remove_prefix(at + start.size() - 1);
    const std::string_view object = json.substr(0, json.find('}') + 1);
    if (auto file = read_reference(object)) add_new(files, {std::move(*file)});
    json.remove_prefix(object.size());
  }
  return files;
}

std::vector<FileRef> files_in(const Message& message) {
  std::vector<FileRef> files;
  // These two only repeat demands.
  if (!may_hold_files(message.content) || message.tool == dispatch_tool || message.is_error)
    return files;
  for (const Part& part : message.parts) {
    if (part.kind == Part::Kind::fact || part.kind == Part::Kind::result)
      add_new(files, files_in(part.value.text()));
  }
  return files;
}

std::vector<FileRef> files_in(const History& history) {
  std::vector<FileRef> files;
  for (const Message* message : history.messages()) add_new(files, files_in(*message));
  return files;
}

Value with_named_files(const Value& demand, const std::vector<FileRef>& files) {
  const std::string& text = demand.text();
  const auto is_named = [&](const std::string& name) { return names_it(*demand, name); };
  Json named;
  const std::vector<FileRef> own = files_in(text);
  for (const FileRef& file : files) {
    if ((is_named(file.name) || is_named(file.id)) &&
        std::ranges::count(own, file.id, &FileRef::id) == 0)
      named.push_back(file.to_json());
  }
  if (named.is_null()) return demand;
  Json whole = *demand;
  whole["named_files"] = std::move(named);
  return Value(std::move(whole));
}

}  // namespace tine
