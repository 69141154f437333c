#include "ingest/demo_shop.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <random>
#include <span>
#include <vector>

#include "base/datetime.h"

namespace quern {
namespace {

constexpr int64_t kStart = 1'735'689'600'000;  // 2025-01-01
constexpr int kDays = 90;

struct Product {
  std::string_view name;
  std::string_view category;
  int cents;
};

// Each list runs from the commonest to the rarest. Each pair of products is often bought together.
constexpr auto kProducts = std::to_array<Product>({
    {"Espresso beans", "coffee", 1450},
    {"Burr grinder", "equipment", 7900},
    {"Green tea", "tea", 890},
    {"Glass teapot", "equipment", 2900},
    {"Filter roast", "coffee", 1290},
    {"Paper filters", "supplies", 450},
    {"Stoneware mug", "tableware", 1600},
    {"Cork coasters", "tableware", 750},
    {"Matcha", "tea", 2400},
    {"Bamboo whisk", "equipment", 1350},
    {"Espresso machine", "equipment", 34900},
    {"Descaler", "supplies", 990},
    {"Decaf blend", "coffee", 1190},
    {"Almond biscotti", "snacks", 590},
    {"Earl Grey", "tea", 790},
    {"Shortbread", "snacks", 490},
});
constexpr std::array kCountries = {"US", "GB", "DE", "CA", "FR", "AU", "JP", "BR", "IN", "NL"};
constexpr std::array kSources = {"google", "direct", "instagram", "newsletter", "podcast"};
constexpr std::array kPages = {"/", "/coffee", "/tea", "/deals", "/brew-guides", "/help"};
constexpr std::array kPlans = {"free", "plus", "subscriber"};
constexpr auto kPlatforms =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"iOS", "Mobile Safari"},
                                                                  {"Android", "Chrome"},
                                                                  {"Windows", "Chrome"},
                                                                  {"Mac OS X", "Safari"},
                                                                  {"Windows", "Microsoft Edge"},
                                                                  {"Linux", "Firefox"}});

// The standard's distributions differ between libraries, but its engines do not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t Bits() { return engine_(); }
  double Unit() { return static_cast<double>(Bits() >> 11) * 0x1p-53; }
  bool Chance(double odds) { return Unit() < odds; }
  int64_t Below(int64_t limit) { return static_cast<int64_t>(Bits() % limit); }
  // Small numbers are likelier.
  size_t Skewed(size_t limit) {
    const double unit = Unit();
    return static_cast<size_t>(unit * unit * static_cast<double>(limit));
  }
  template <typename List>
  auto Pick(const List& list) {
    return list[Skewed(list.size())];
  }

 private:
  std::mt19937_64 engine_;
};

class Visitor {
 public:
  Visitor(uint32_t number, Dice& dice, const std::function<void(std::string_view)>& write)
      : number_(number), dice_(dice), write_(write) {}

  void Live() {
    for (int64_t day = dice_.Below(kDays); day < kDays;
         day += 1 + static_cast<int64_t>(dice_.Skewed(14))) {
      // Visits peak around midday.
      const int64_t morning = dice_.Below(11 * kHourMs);
      time_ = kStart + day * kDayMs + 2 * kHourMs + morning + dice_.Below(10 * kHourMs);
      Visit();
      if (!dice_.Chance(user_id_.empty() ? 0.4 : loyalty_)) break;
    }
    if (user_id_.empty()) return;
    write_(fmt::format(
        R"({{"$distinct_id":"{0}","$properties":{{"$email":"{0}@example.com","$created":"{1}",)"
        R"("$last_seen":"{2}","country":"{3}","plan":"{4}","source":"{5}","orders":{6},"spent":{7}}}}})"
        "\n",
        user_id_, FormatDateTime(signed_up_), FormatDateTime(time_), country_, plan_, source_,
        orders_, spent_ / 100.0));
  }

 private:
  void Track(std::string_view name, std::string_view more = "") {
    time_ += 2000 + static_cast<int64_t>(dice_.Skewed(90'000));
    const std::string identity =
        user_id_.empty() ? fmt::format(R"("distinct_id":"$device:{}")", device_)
                         : fmt::format(R"("distinct_id":"{0}","$user_id":"{0}")", user_id_);
    write_(fmt::format(
        R"({{"event":"{}","properties":{{"time":{},{},"$device_id":"{}","$insert_id":"{:016x}",)"
        R"("country":"{}","$os":"{}","$browser":"{}"{}{}}}}})"
        "\n",
        name, time_, identity, device_, dice_.Bits(), country_, platform_.first, platform_.second,
        more.empty() ? "" : ",", more));
  }

  void Visit() {
    Track("Page View", fmt::format(R"("page":"{}","utm_source":"{}")", dice_.Pick(kPages),
                                   orders_ == 0 ? source_ : "direct"));
    std::vector<Product> cart;
    while (dice_.Chance(0.68)) {
      const size_t choice = dice_.Skewed(kProducts.size());
      if (dice_.Chance(0.3))
        Track("Search", fmt::format(R"("query":"{}")", kProducts[choice].category));
      if (Consider(kProducts[choice], cart) && dice_.Chance(0.6))
        Consider(kProducts[choice ^ 1], cart);
      if (dice_.Chance(0.2)) Track("Page View", fmt::format(R"("page":"{}")", dice_.Pick(kPages)));
    }
    if (!cart.empty() && dice_.Chance(0.62)) Checkout(cart);
    if (user_id_.empty() && dice_.Chance(0.05)) SignUp();
  }

  bool Consider(const Product& product, std::vector<Product>& cart) {
    const std::string about = fmt::format(R"("product":"{}","category":"{}","price":{})",
                                          product.name, product.category, product.cents / 100.0);
    Track("View Product", about);
    if (!dice_.Chance(product.cents > 5000 ? 0.12 : 0.33)) return false;
    Track("Add to Cart", about);
    cart.push_back(product);
    return true;
  }

  void SignUp() {
    user_id_ = fmt::format("user-{:05}", number_);
    Track("Sign Up", fmt::format(R"("plan":"{}")", plan_));
    signed_up_ = time_;
  }

  void Checkout(std::span<const Product> cart) {
    int cents = 0;
    std::vector<std::string_view> items;
    for (const Product& product : cart) {
      cents += product.cents;
      items.push_back(product.name);
    }
    Track("Checkout", fmt::format(R"("amount":{})", cents / 100.0));
    if (!dice_.Chance(platform_.first == "Android" ? 0.55 : 0.75)) return;
    if (user_id_.empty()) SignUp();
    const bool coupon = orders_ == 0 && dice_.Chance(0.3);
    if (coupon) cents -= cents / 10;
    Track("Purchase",
          fmt::format(R"("amount":{},"items":["{}"]{})", cents / 100.0, fmt::join(items, R"(",")"),
                      coupon ? R"(,"coupon":"WELCOME10")" : ""));
    ++orders_;
    spent_ += cents;
  }

  const uint32_t number_;
  Dice& dice_;
  const std::function<void(std::string_view)>& write_;
  const std::string device_ = fmt::format("{:012x}", dice_.Bits() >> 16);
  const std::string_view country_ = dice_.Pick(kCountries);
  const std::string_view source_ = dice_.Pick(kSources);
  const std::string_view plan_ = dice_.Pick(kPlans);
  const std::pair<std::string_view, std::string_view> platform_ = dice_.Pick(kPlatforms);
  const double loyalty_ = plan_ == "free" ? 0.72 : 0.9;
  std::string user_id_;  // Empty until they sign up.
  int64_t time_ = 0;
  int64_t signed_up_ = 0;
  int orders_ = 0;
  int spent_ = 0;
};

}  // namespace

void WriteDemoShop(uint32_t visitors, uint64_t seed,
                   const std::function<void(std::string_view)>& write) {
  Dice dice(seed);
  for (uint32_t number = 1; number <= visitors; ++number) Visitor(number, dice, write).Live();
}

}  // namespace quern
