#include <unistd.h>

#include "shop/import/catalog_store.hpp"
#include "shop/import/record.hpp"
#include "tine/file.hpp"

namespace tine::shop {
namespace {

constexpr int rates_version = 1;

/// YYYY-MM-DD for a date that can mean one day only, otherwise "". A period, such as 2026-03,
/// 2026Mar, 2026-Q1 or 2026, has its first day, so that its average never displaces a later rate.
std::string read_date(std::string text) {
  static const Pattern period(R"(^(\d{4})(?:-(\d\d)|([a-z]{3})|-?q([1-4]))?$)");
  if (const auto match = period.find(text)) {
    const auto& part = match->groups;
    const int first_month = part[4].empty() ? 1 : (std::stoi(part[4]) * 3) - 2;
    const std::string month = part[2] + part[3];
    text = fmt::format("1.{}.{}", month.empty() ? std::to_string(first_month) : month, part[1]);
  }
  const auto days = read_days(text);
  return !days.empty() && days.begin()->second == days.rbegin()->second ? days.begin()->second : "";
}

/// The currency in the key of one of the ECB's series, such as EXR.D.USD.EUR.SP00.A, or "".
std::string series_currency(const std::string& text) {
  static const Pattern key(R"(\bexr\.\w\.([a-z]{3})\.eur\.)");
  const auto match = key.find(text);
  return match ? match->groups[1] : "";
}

void keep_latest(Rates& rates, const Rate& rate) {
  const auto pair_of = [](const Rate& one) { return std::minmax(one.currency, one.base); };
  Rate* same = find_in(rates, pair_of(rate), pair_of);
  if (same == nullptr) rates.push_back(rate);
  if (same != nullptr && same->date <= rate.date) *same = rate;
}

class RateReader {
 public:
  RateReader(const RateDefaults& given, FileReport& report) : defaults_(given), report_(report) {}

  void read_xml(std::string_view xml) {
    is_ecbs_ = true;
    each_element(xml, {"Cube", "Series"}, report_, [this](const XmlElement& list) {
      for (const XmlElement& day : list.children) {
        if (const std::string rate = clean_cell(day.attribute("OBS_VALUE")); !rate.empty())
          add(day.line, {list.attribute("CURRENCY"), list.attribute("CURRENCY_DENOM"), rate,
                         day.attribute("TIME_PERIOD")});
        for (const XmlElement& entry : day.children) {
          if (currency_code(entry.attribute("currency")))
            add(entry.line, {entry.attribute("currency"), "EUR", entry.attribute("rate"),
                             day.attribute("time")});
        }
      }
    });
  }

  void read_table(const Readings& readings, bool may_group_with_points) {
    constexpr int max_rows_above_header = 30;
    may_group_with_points_ = may_group_with_points;
    for (const RowReader& reading : readings) {
      const RowReader next = reading;  // NOLINT(performance-*): reading moves it on.
      for (int rows = 0; rows < max_rows_above_header; ++rows) {
        Row header = next().value_or(Row());
        for (std::string& name : header.cells) name = fold(clean_cell(name));
        if (read_wide(header.cells, next) || read_long(header.cells, next)) return;
      }
    }
    report_.fail("has no header with the columns currency and rate, and is no file of the ECB's");
  }

  /// A history has currencies that are no longer quoted.
  void drop_discontinued() {
    if (rates.empty() || !is_ecbs_) return;
    const std::string last = std::ranges::max(rates, {}, &Rate::date).date;
    const auto month_of = [](const std::string& day) {
      return (std::stoi(day) * 12) + std::stoi(day.substr(5));
    };
    const auto is_old = [&](const Rate& rate) { return month_of(rate.date) + 1 < month_of(last); };
    for (const Rate& old : filtered(rates, is_old))
      report_.assume(fmt::format("left out {}, whose last rate is of {}", old.currency, old.date));
    std::erase_if(rates, is_old);
  }

  Rates rates;

 private:
  /// The ECB's: a row for each day, and a column such as "USD" or "… (EXR.D.USD.EUR.SP00.A)".
  bool read_wide(const Texts& header, const RowReader& rows) {
    std::map<std::size_t, std::string> currencies;
    for (std::size_t at = 1; at < header.size(); ++at) {
      const bool is_code = header[0] == "date" && header[at].size() == 3;
      const std::string code = is_code ? header[at] : series_currency(header[at]);
      if (currency_code(code)) currencies[at] = code;
    }
    if (currencies.empty() || (!currencies.contains(1) && header[1] != "time period")) return false;
    for (RowReader next = rows; const auto row = next();) {
      // Older files describe each series below its key.
      if (row->cells.empty() || !has_digit(row->cells[0])) continue;
      for (const auto& [at, code] : currencies) {
        if (at < row->cells.size() && !clean_cell(row->cells[at]).empty())
          add(row->line, {code, "EUR", clean_cell(row->cells[at]), row->cells[0]});
      }
    }
    return is_ecbs_ = true;
  }

  /// A row for each rate.
  bool read_long(const Texts& header, const RowReader& rows) {
    const auto column = [&](std::initializer_list<std::string_view> names) {
      return static_cast<std::size_t>(std::ranges::find_first_of(header, names) - header.begin());
    };
    const std::size_t named = column({"currency", "code", "to", "quote"});
    const std::size_t currency = named < header.size() ? named : column({"key"});
    const std::size_t rate = column({"rate", "exchange rate", "exchange_rate", "obs_value"});
    const auto base = column({"base", "from", "base currency", "base_currency", "currency_denom"});
    const std::size_t date = column({"date", "as of", "as_of", "time_period"});
    if (std::max(currency, rate) == header.size()) return false;
    is_ecbs_ = header[rate] == "obs_value";
    if (const std::size_t unit = column({"unit", "units", "amount", "per", "nominal"});
        unit < header.size() && !is_ecbs_)
      report_.fail(fmt::format("has a column \"{}\"; give each rate as what one of its base buys",
                               header[unit]));
    for (RowReader next = rows; const auto row = next();) {
      const auto cell = [&](std::size_t at) {
        return at < std::min(header.size(), row->cells.size()) ? clean_cell(row->cells[at]) : "";
      };
      if (row->cells.size() > header.size() && !trim(row->cells[header.size()]).empty()) {
        report_.skip(row->line, "more cells than the header has");
      } else if (!cell(rate).empty() || (!cell(currency).empty() && !is_ecbs_)) {
        add(row->line, {currency == named ? cell(currency) : series_currency(cell(currency)),
                        cell(base), cell(rate), cell(date)});
      }
    }
    return true;
  }

  void add(std::size_t line, Rate rate) {
    if (rate.base.empty() && is_ecbs_) rate.base = "EUR";
    constexpr auto of_base = "assumed that a rate is what one {} buys (--currency)";
    if (rate.base.empty()) report_.assume(fmt::format(of_base, rate.base = defaults_.base));
    if (rate.date.empty())
      report_.assume(fmt::format("assumed the date {} (--date)", rate.date = defaults_.date));
    rate.rate = replace_all(fold(rate.rate), " ", "");
    static const Pattern scientific(R"(^[\d.]+e[-+]?\d+$)");
    if (scientific.occurs_in(rate.rate))
      rate.rate = fmt::format("{:.12g}", std::strtod(rate.rate.c_str(), nullptr));
    const bool has_comma = contains(rate.rate, ',');
    const auto skip = [&](const std::string& text, std::string_view why) {
      report_.skip(line, fmt::format("\"{}\" {}", text, why));
    };
    if ((has_comma || (may_group_with_points_ && !is_ecbs_)) && PriceCell(rate.rate).is_ambiguous())
      return skip(rate.rate, "could have decimals or thousands; add a digit or drop the mark");
    const bool groups = !has_comma || (rate.rate.rfind('.') + 1 > rate.rate.rfind(',') + 1);
    rate.rate = groups ? replace_all(rate.rate, ",", "")
                       : replace_all(replace_all(rate.rate, ".", ""), ",", ".");
    const auto currency = currency_code(rate.currency);
    const auto base = currency_code(rate.base);
    const std::string date = read_date(rate.date);
    if (!currency || !base) return skip(base ? rate.currency : rate.base, "is no known currency");
    if (!is_rate(rate.rate)) return skip(rate.rate, "is no positive number of at most 13 digits");
    if (date.empty()) return skip(rate.date, "is no date such as 2026-01-31");
    // It would keep every real rate from taking its place.
    if (date > tomorrow_) return report_.skip(line, date + " is in the future");
    if (currency != base) keep_latest(rates, {*currency, *base, rate.rate, date});
  }

  const RateDefaults& defaults_;
  const std::string tomorrow_ = today(1);
  bool is_ecbs_ = false;
  bool may_group_with_points_ = false;
  FileReport& report_;
};

}  // namespace

Rates read_rates(const fs::path& file, const RateDefaults& defaults, FileReport& report) {
  const FileContent content(file, "", spell_cell, report);
  RateReader reader(defaults, report);
  if (trim(content.text).starts_with('<')) {
    reader.read_xml(content.text);
  } else {
    // Where semicolons part the cells, a comma usually marks the decimals.
    reader.read_table(
        content.sheets.empty() ? csv_readings(content.text) : std::vector{content.sheets[0].rows},
        contains(content.text, ';'));
  }
  reader.drop_discontinued();
  if (!reader.rates.empty()) return std::move(reader.rates);
  if (report.skipped.count == 0) report.fail("holds no rate");
  const auto& [line, reason] = report.skipped.first.front();
  report.fail(fmt::format("holds no usable rate; line {}: {}", line, reason));
}

Rates stored_rates(const fs::path& data_folder) {
  const fs::path file = data_folder / rates_file;
  if (!is_there(file)) return {};
  const FileReport report(file);
  const Json stored = parse_json(File::read(file).bytes).value_or(nullptr);
  if (member(stored, "version") != rates_version)
    report.fail("is damaged, or of a version that this build does not read");
  Rates rates;
  for (const Json& rate : member(stored, "rates")) {
    rates.push_back({text_member(rate, "currency"), text_member(rate, "base"),
                     text_member(rate, "rate"), text_member(rate, "date")});
    if (!is_rate(rates.back().rate)) report.fail("has no usable rate for " + rates.back().currency);
  }
  return rates;
}

void store_rates(const fs::path& data_folder, const Rates& rates) {
  Rates all = stored_rates(data_folder);
  for (const Rate& rate : rates) keep_latest(all, rate);
  // Of two equally short ways between currencies, a conversion takes the first.
  stable_sort(all, std::greater(), &Rate::date);
  const fs::path file = data_folder / rates_file;
  std::error_code ignored;
  fs::create_directories(data_folder, ignored);
  replace_file(file, fmt::format("{}.{}", file.string(), getpid()), [&](std::ostream& out) {
    out << Json{{"version", rates_version}, {"rates", to_json(all)}}.dump(1);
  });
}

Json to_json(const Rates& rates) {
  Json list = Json::array();
  for (const auto& [currency, base, rate, date] : rates)
    list.push_back({{"currency", currency}, {"base", base}, {"rate", rate}, {"date", date}});
  return list;
}

}  // namespace tine::shop
