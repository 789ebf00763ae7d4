#pragma once

// Inside the runtime a picture or a PDF is a small reference in JSON:
//
//     {"$file": {"bytes", "id", "name", "tokens", "type"}}
//
// So it is traced, inherited and evicted as the JSON around it is. Its bytes lie beside the trace,
// and are fetched for each request whose messages hold the reference.

#include <map>
#include <string>
#include <vector>

#include "tine/file.hpp"
#include "tine/message.hpp"

namespace tine {

inline constexpr std::string_view files_tag = "files";
inline constexpr std::string_view pdf_type = "application/pdf";

/// In base64, by id.
using FileData = std::map<std::string, std::string>;

struct FileRef {
  Json to_json() const;
  std::string_view kind() const { return type == pdf_type ? "PDFs" : "pictures"; }

  std::string id;  ///< Of its bytes.
  std::string name;
  std::string type;
  std::int64_t bytes = 0;
  std::int64_t tokens = 0;  ///< A guess.
};

/// Throws `bad_input` for a file that is too large, or neither a picture nor a PDF.
FileRef describe_file(const File& file, std::int64_t most_bytes);

enum class BadFile { throws, is_described };

/// Puts a reference in the place of each `File` in `json`, and its bytes in `data`.
void lift_files(Json& json, std::int64_t most_bytes, FileData& data, BadFile bad = BadFile::throws);

/// From a data: URL, or from base64 alone. Throws `bad_input`.
File file_from_base64(std::string name, std::string_view text);

/// False means that `json` holds neither a `File` nor a reference.
bool may_hold_files(std::string_view json);

std::vector<FileRef> files_in(std::string_view json);
/// Those that the model is shown with it.
std::vector<FileRef> files_in(const Message& message);
std::vector<FileRef> files_in(const History& history);

/// A model cannot copy a picture into a demand, so it passes one on by its name or its id.
Value with_named_files(const Value& demand, const std::vector<FileRef>& files);

}  // namespace tine
