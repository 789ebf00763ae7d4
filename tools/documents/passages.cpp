#include "tools/documents/passages.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "protocols/digest.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"
#include "protocols/whole_file.hpp"
#include "text/yaml.hpp"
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
  const auto fits = [](unsigned char c, char wanted) {
    return wanted == '0' ? std::isdigit(c) != 0 : c == '-';
  };
  if (!std::ranges::equal(text, std::string_view("0000-00-00"), fits)) return false;
  const auto number = [&](std::size_t at, std::size_t digits) {
    return std::stoi(std::string(text.substr(at, digits)));
  };
  return (std::chrono::year(number(0, 4)) / number(5, 2) / number(8, 2)).ok();
}

/// Takes it off `text`, which is left alone if it only starts with a rule.
Yaml take_front_matter(std::string_view& text) {
  std::string_view rest = trim(text);
  if (trim(take_line(rest)) != "---") return {};
  std::string yaml(1 + std::ranges::count(text.substr(0, text.find("---")), '\n'), '\n');
  for (std::string_view line; trim(line = take_line(rest)) != "---" && trim(line) != "...";) {
    if (rest.empty()) return {};
    yaml.append(line) += '\n';
  }
  try {
    Yaml matter = parse_yaml(yaml);
    if (matter.kind == Yaml::Kind::map) text = rest;
    return matter;
  } catch (const YamlError&) {
    if (yaml.find("valid") != std::string::npos || yaml.find("version") != std::string::npos) throw;
    return {};
  }
}

void read_front_matter(std::string_view& text, const fs::path& file, Passage& common) {
  const auto mistake = [&](int line, const std::string& problem) {
    return Exception(ErrorCode::bad_setting,
                     fmt::format("{}:{}: {}", file.string(), line, one_line(problem)));
  };
  const std::map<std::string, std::string*> fields{{"source", &common.source},
                                                   {"version", &common.version},
                                                   {"validfrom", &common.valid_from},
                                                   {"validuntil", &common.valid_until}};
  try {
    for (const Yaml matter = take_front_matter(text);
         const auto& [written, value] : matter.entries) {
      std::string
          key;  // However it is spelt, since a date that is missed makes an old text look current.
      for (const unsigned char c : written.text) {
        if (std::isalpha(c) != 0) key += static_cast<char>(std::tolower(c));
      }
      const auto field = fields.find(key);
      const std::string& name = written.text;
      if (field == fields.end() && (key.starts_with("valid") || key.starts_with("expir")))
        throw mistake(written.line, name + " is not read; name it valid_from or valid_until");
      if (field == fields.end() || value.kind == Yaml::Kind::nothing) continue;
      if (key.starts_with("valid") && !is_date(value.text))
        throw mistake(written.line, name + " must be a date such as 2026-01-31");
      if (value.kind == Yaml::Kind::text) *field->second = one_line(value.text);
    }
  } catch (const YamlError& cause) {
    throw mistake(cause.line, "the front matter is not valid YAML: " + cause.problem);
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
  const std::string whole = read_text_file(file, max_file_bytes);
  Passage common{.source = one_line(name), .version = fmt::format("{:08x}", digest(whole) >> 32)};
  std::string_view text = whole;
  read_front_matter(text, file, common);
  std::map<std::size_t, std::string> headings;  // By level.
  std::string body;
  const auto end_section = [&] {
    std::string heading;
    for (const auto& [level, title] : headings) heading.append(title) += '\n';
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
    // A heading with nothing under it may be a statement of its own.
    const auto closed = headings.lower_bound(level);
    if (trim(body).empty() && closed != headings.end())
      body = headings.extract(std::prev(headings.end())).mapped();
    end_section();
    headings.erase(headings.lower_bound(level), headings.end());
    headings[level] = trim(line.substr(level));
  }
  if (trim(body).empty() && !headings.empty())
    body = headings.extract(std::prev(headings.end())).mapped();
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
