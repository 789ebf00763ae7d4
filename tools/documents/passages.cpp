#include "tools/documents/passages.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "prompts/text_file.hpp"
#include "protocols/digest.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"
#include "tine/error.hpp"

namespace tine::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = std::size_t{64} << 20;
constexpr std::int64_t passage_tokens = 200;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

bool is_date(std::string_view text) {
  return std::ranges::equal(text, std::string_view("0000-00-00"), [](unsigned char c, char wanted) {
    return wanted == '0' ? std::isdigit(c) != 0 : c == '-';
  });
}

/// Takes the front matter off `text`. It is not read as YAML, to which version 2.10 is 2.1.
void read_front_matter(std::string_view& text, const fs::path& file, Passage& common) {
  std::string_view rest = text;
  if (trim(take_line(rest)) != "---" || rest.find("---") == std::string_view::npos) return;
  const std::map<std::string_view, std::string*> fields{{"source", &common.source},
                                                        {"version", &common.version},
                                                        {"valid_from", &common.valid_from},
                                                        {"valid_until", &common.valid_until}};
  for (int number = 2; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (trim(line) == "---") {
      text = rest;
      return;
    }
    const std::size_t colon = line.find(':');
    const auto field = fields.find(line.substr(0, colon));
    if (colon == std::string_view::npos || field == fields.end()) continue;
    std::string_view value = trim(line.substr(colon + 1, line.find(" #", colon) - colon - 1));
    if (value.size() > 1 && value.front() == value.back() && (value[0] == '"' || value[0] == '\''))
      value = value.substr(1, value.size() - 2);
    if (value.empty()) continue;
    if (field->first.starts_with("valid_") && !is_date(value)) {
      throw Exception(ErrorCode::bad_setting,
                      fmt::format("{}:{}: {} must be a date such as 2026-01-31", file.string(),
                                  number, field->first));
    }
    *field->second = one_line(value);
  }
}

/// Ends at a paragraph, a line, a sentence or a word: the first of those that it holds.
std::string_view take_piece(std::string_view& text) {
  std::string_view piece = clip_to_tokens(text, passage_tokens);
  for (const std::string_view mark : {"\n\n", "\n", "。", ". ", " "}) {
    const std::size_t at = piece.rfind(mark);
    if (piece.size() == text.size()) break;
    if (at == std::string_view::npos || at < piece.size() / 4) continue;
    piece = piece.substr(0, at + mark.size());
    break;
  }
  text.remove_prefix(piece.size());
  return trim(piece);
}

void add_file(const fs::path& file, const std::string& name, std::vector<Passage>& passages) {
  const std::string whole = prompts::read_text_file(file, max_file_bytes);
  Passage common{.source = one_line(name), .version = fmt::format("{:08x}", digest(whole) >> 32)};
  std::string_view text = whole;
  read_front_matter(text, file, common);
  std::string heading;
  std::string body;
  const auto end_section = [&] {
    for (std::string_view rest = trim(body); !rest.empty();) {
      Passage& passage = passages.emplace_back(common);
      passage.number = static_cast<int>(passages.size());
      passage.text = heading + std::string(take_piece(rest));
    }
    body.clear();
  };
  for (bool is_code = false; !text.empty();) {
    const std::string_view line = take_line(text);
    is_code = is_code != line.starts_with("```");
    const std::size_t level = line.find_first_not_of('#');
    if (is_code || level == 0 || level == std::string_view::npos || line[level] != ' ') {
      body.append(line) += '\n';
      continue;
    }
    // A title with nothing under it belongs to the heading that follows.
    if (!trim(body).empty() || guess_tokens(heading) > passage_tokens / 4) {
      end_section();
      heading.clear();
    }
    heading.append(trim(line.substr(level))) += '\n';
  }
  if (trim(body).empty()) body = std::exchange(heading, "");
  end_section();
}

void add_folder(const fs::path& folder, std::vector<Passage>& passages) {
  std::vector<fs::path> files;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      std::string type = entry.path().extension();
      for (char& c : type) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      if (entry.is_regular_file() && (type == ".md" || type == ".txt" || type == ".markdown"))
        files.push_back(entry.path());
    }
  } catch (const fs::filesystem_error& cause) {
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("cannot read {}: {}", folder.string(), cause.code().message()));
  }
  std::ranges::sort(files);
  for (const fs::path& file : files) add_file(file, file.lexically_relative(folder), passages);
}

}  // namespace

std::vector<Passage> read_passages(const std::vector<fs::path>& paths) {
  std::vector<Passage> passages;
  for (const fs::path& path : paths) {
    const std::size_t before = passages.size();
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      add_folder(path, passages);
    } else {
      add_file(path, path.filename(), passages);
    }
    if (passages.size() == before) {
      throw Exception(ErrorCode::bad_setting,
                      path.string() + " holds no text; .md and .txt files are read");
    }
  }
  return passages;
}

}  // namespace tine::tools
