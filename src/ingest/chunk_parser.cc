#include "ingest/chunk_parser.h"

#include <algorithm>
#include <array>

#include "base/short_text.h"
#include "ingest/cell_json.h"
#include "ingest/transform.h"
#include "ingest/vendors/vendor.h"

namespace quern {
namespace {

// Mixpanel's shapes are the least distinctive.
constexpr std::array kVendors = {&kAmplitude, &kPostHog,     &kSegment, &kGoogleAnalytics,
                                 &kShopify,   &kWooCommerce, &kMixpanel};

class ChunkParser final : public RecordSink {
 public:
  ChunkParser(const ChunkSetup& setup, std::string_view text, ParsedChunk& out)
      : setup_(setup),
        rest_(text),
        out_(out),
        rows_(setup.options),
        draft_(setup.options, rows_, setup.products_column),
        plain_(setup.options, out.columns, rows_) {}

  void Add(const Record& record) override {
    if (record.source.empty()) {
      unwritten_ = &record;
      ++out_.lines;
    }
    if (!HasLastNames(record)) Recognise(record);
    for (const Vendor* vendor : vendors_) {
      if (vendor == &kMixpanel && out_.columns.Claims(record, /*by_user=*/true)) continue;
      draft_.Start();
      if (!vendor->read(record, draft_)) continue;
      if (std::exchange(last_vendor_, vendor) != vendor) rows_.facts().vendors.insert(vendor->name);
      return;
    }
    // A table has its `properties` in one cell.
    const bool may_have = record.has_properties || !vendors_.empty();
    plain_.Read(record, may_have ? draft_.PropertiesOf(record) : std::nullopt);
    ++out_.plain_rows;
  }

  bool Reject(std::string_view source, std::string_view reason) override {
    const bool placed = source.data() >= rest_.data() && source.data() < rest_.end();
    if (placed) {
      out_.lines += CountLineEnds({rest_.data(), source.data()});
      rest_ = {source.data(), rest_.end()};
    }
    if (source.empty() && unwritten_ != nullptr) {
      rejections_.push_back({out_.lines, std::string(reason), ObjectJson(unwritten_->fields)});
    } else {
      rejections_.push_back(
          {placed ? out_.lines + 1 : 0, std::string(reason), std::string(Trim(source))});
    }
    out_.fatal = !setup_.options.skip_bad_rows;
    return !out_.fatal;
  }

  void AddOrder(std::string_view json) {
    try {
      draft_.Start();
      AddShopifyOrder(parser_.Parse(json), draft_);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kBadInput) throw;
      Reject(json, fmt::format("in the order {}, {}", Excerpt(json), error.what()));
    }
  }

  void Finish() && {
    out_.lines += CountLineEnds(rest_);
    out_.rejected = rejections_.size();
    out_.rejections = {setup_.spill, std::move(rejections_)};
    out_.rows = rows_.rows() + out_.rejected;
    out_.evidence = rows_.evidence();
    out_.facts = std::move(rows_.facts());
    out_.order_lines = {setup_.spill, std::move(rows_.order_lines())};
    out_.batches = std::move(rows_).Finish(setup_.spill);
  }

 private:
  bool HasLastNames(const Record& record) const {
    return had_properties_ == record.has_properties &&
           std::ranges::equal(record.fields, names_, [](const Field& field, std::string_view name) {
             return SameText(field.name, name);
           });
  }

  void Recognise(const Record& record) {
    had_properties_ = record.has_properties;
    names_.resize(record.fields.size());
    for (size_t i = 0; i < names_.size(); ++i) names_[i] = record.fields[i].name;
    plain_.ExpectOtherFields();
    vendors_.clear();
    if (out_.columns.Claims(record, /*by_user=*/false)) return;
    std::ranges::copy_if(kVendors, std::back_inserter(vendors_),
                         [&](const Vendor* vendor) { return vendor->fits(record, draft_); });
  }

  const ChunkSetup& setup_;
  std::string_view rest_;  // The text whose lines are not counted yet.
  ParsedChunk& out_;
  RowCollector rows_;
  RowDraft draft_;
  PlainReader plain_;
  JsonRecordParser parser_;
  std::vector<Rejection> rejections_;

  // Of the last record.
  const Record* unwritten_ = nullptr;  // If it is from no text. It then counts as a line.
  std::optional<bool> had_properties_;
  std::vector<std::string> names_;
  std::vector<const Vendor*> vendors_;
  const Vendor* last_vendor_ = nullptr;
};

}  // namespace

void ParseChunk(const ChunkSetup& setup, std::string_view text,
                const std::function<void(RecordSink&)>& read, ParsedChunk& out) {
  ChunkParser parser(setup, text, out);
  if (setup.options.transform) {
    TransformingSink transforming(setup.options.transform, parser);
    read(transforming);
    transforming.Flush();
    out.records = transforming.records();
  } else {
    read(parser);
  }
  std::move(parser).Finish();
}

void ParseOrders(const ChunkSetup& setup, const std::vector<std::string>& orders,
                 ParsedChunk& out) {
  ChunkParser parser(setup, "", out);
  for (size_t i = 0; i < orders.size() && !out.fatal; ++i) parser.AddOrder(orders[i]);
  std::move(parser).Finish();
}

bool FitsAnyVendor(const ChunkSetup& setup, const Record& record) {
  RowCollector rows(setup.options);
  const RowDraft draft(setup.options, rows, setup.products_column);
  return std::ranges::any_of(kVendors,
                             [&](const Vendor* vendor) { return vendor->fits(record, draft); });
}

}  // namespace quern
