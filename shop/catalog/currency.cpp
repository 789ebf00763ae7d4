#include <map>

#include <unicode/ucurr.h>
#include <unicode/uenum.h>

#include "shop/catalog/money.hpp"
#include "shop/catalog/words.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

using Codes = std::map<std::string, std::string, std::less<>>;

void add_iso_codes(Codes& codes) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUEnumerationPointer list(
      ucurr_openISOCurrencies(UCURR_COMMON | UCURR_NON_DEPRECATED, &status));
  while (const char* code = uenum_next(list.getAlias(), nullptr, &status)) codes[fold(code)] = code;
}

Codes all_codes() {
  const std::map<std::string, std::vector<std::string_view>> names = {
      {"AED", {"د.إ", "dhs"}},
      {"AUD", {"a$", "au$"}},
      {"BRL", {"r$"}},
      {"CAD", {"c$", "ca$"}},
      {"CHF", {"fr.", "sfr", "sfr."}},
      {"CZK", {"kč"}},
      {"CNY", {"¥", "cn¥", "元", "块", "块钱", "人民币", "yuan", "rmb", "renminbi"}},
      {"EUR", {"€", "euro", "euros", "欧元"}},
      {"GBP", {"£", "pound", "pounds", "英镑"}},
      {"HKD", {"hk$", "港币", "港元"}},
      {"IDR", {"rp"}},
      {"INR", {"₹", "rs", "rs.", "rupee", "rupees"}},
      {"JPY", {"円", "jp¥", "yen", "日元"}},
      {"KRW", {"₩", "원", "韩元"}},
      {"MYR", {"rm"}},
      {"NZD", {"nz$"}},
      {"PHP", {"₱"}},
      {"PLN", {"zł"}},
      {"RON", {"lei"}},
      {"RUB", {"₽", "руб", "руб."}},
      {"SGD", {"s$"}},
      {"THB", {"฿", "baht"}},
      {"TRY", {"₺", "tl"}},
      {"TWD", {"nt$"}},
      {"UAH", {"₴", "грн", "грн."}},
      {"USD", {"$", "us$", "us $", "dollar", "dollars", "bucks", "美元", "美金"}},
      {"VND", {"₫", "đ", "vnđ"}},
  };
  Codes codes;
  add_iso_codes(codes);
  for (const auto& [code, spellings] : names) {
    for (const auto spelling : spellings) codes[fold(spelling)] = code;
  }
  return codes;
}

}  // namespace

std::optional<std::string> currency_code(std::string_view text) {
  static const Codes codes = all_codes();
  const auto found = codes.find(trim(fold(text)));
  if (found == codes.end()) return std::nullopt;
  return found->second;
}

}  // namespace tine::shop
