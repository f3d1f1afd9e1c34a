// The fits of a batch one by one, and their parameters as tables.
#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "drivers/batch/contents.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

constexpr double kNanosecondsPerRowOfTable = 50.0;
constexpr double kNanosecondsPerUncertainty = 5e3;

/// Writes one number for each of the fit's parameters into a row of a table, and NaN elsewhere.
void write_row(const BatchContents& batch, const Fit* fit, const std::vector<double>& values,
               double* row) {
  const std::vector<std::string>& names = batch.names;
  std::fill_n(row, names.size(), NAN);
  if (fit == nullptr || batch.common_names) {
    std::copy_n(values.begin(), std::min(values.size(), names.size()), row);
    return;
  }
  const std::vector<std::string> own = fit->parameter_names();
  auto place =
      names.begin();  // names mostly come in the same order, so the search goes on from here
  for (std::size_t k = 0; k < std::min(own.size(), values.size()); ++k) {
    place = std::find(place, names.end(), own[k]);
    if (place == names.end()) place = std::find(names.begin(), names.end(), own[k]);
    row[place - names.begin()] = values[k];
  }
}

void write_parameters(const BatchContents& batch, double* table) {
  for_each_series(batch.members.size(), kNanosecondsPerRowOfTable, [&](auto begin, auto end) {
    for (std::size_t i = begin; i < end; ++i) {
      const Fit* fit = batch.members[i].fit.get();
      write_row(batch, fit, fit != nullptr ? fit->parameters() : std::vector<double>(),
                table + batch.members[i].series * batch.names.size());
    }
  });
}

}  // namespace

const BatchContents::Member* BatchContents::member(std::size_t series) const {
  if (series >= size) throw std::out_of_range("there is no series " + std::to_string(series));
  const bool declined = !accelerator || accelerator->verdict(series) == Verdict::declined;
  return declined ? entry_of(members, series) : nullptr;
}

// The longest list comes first, as it keeps like parameters together.
void BatchContents::gather_parameters() {
  bool known = !names.empty();
  for (const Member& member : members) {
    if (!member.fit) continue;
    std::vector<std::string> own = member.fit->parameter_names();
    if (known && own == names) continue;
    common_names = common_names && !known;
    known = true;
    if (own.size() > names.size()) std::swap(own, names);
    const std::unordered_set<std::string> present(names.begin(), names.end());
    for (const std::string& name : own) {
      if (present.count(name) == 0) names.push_back(name);
    }
  }
  if (accelerator && !names.empty()) write_parameters(*this, accelerator->parameters().get());
}

Batch::Batch(std::shared_ptr<const BatchContents> contents) : contents_(std::move(contents)) {}

Batch::Batch(const std::vector<Outcome>& outcomes, const std::vector<std::int64_t>& n,
             std::vector<std::string> parameter_names) {
  if (n.size() != outcomes.size()) refuse(outcomes.size(), " series cannot have ", n.size(), " n");
  const auto batch = std::make_shared<BatchContents>();
  batch->size = outcomes.size();
  batch->names = std::move(parameter_names);
  for (std::size_t series = 0; series < batch->size; ++series) {
    const auto& [fit, reason] = outcomes[series];
    batch->members.push_back(
        {series, n[series], fit, fit ? nullptr : &*batch->reasons.insert(reason).first});
  }
  batch->gather_parameters();
  contents_ = batch;
}

std::size_t Batch::size() const { return contents_->size; }

std::size_t Batch::fitted_alone() const { return contents_->members.size(); }

bool Batch::ok(std::size_t series) const {
  const auto* member = contents_->member(series);
  return member != nullptr ? member->fit != nullptr : contents_->accelerator->has_fit(series);
}

std::string Batch::reason(std::size_t series) const {
  if (ok(series)) return {};
  const auto* member = contents_->member(series);
  return member != nullptr ? *member->reason : contents_->accelerator->reason(series);
}

Statistics Batch::statistics(std::size_t series) const {
  const auto* member = contents_->member(series);
  if (member == nullptr) return contents_->accelerator->statistics(series);
  return member->fit ? member->fit->statistics() : Statistics{member->n, NAN, NAN, NAN, NAN};
}

std::shared_ptr<const Fit> Batch::fit(std::size_t series) const {
  if (!ok(series)) refuse<Undetermined>("series ", series, " has no fit: ", reason(series));
  const BatchContents& batch = *contents_;
  if (const auto* member = batch.member(series)) return member->fit;
  const std::optional<Data> rows = batch.rows_to_test(series);
  return batch.accelerator->fit(series, rows ? &*rows : nullptr);
}

const std::vector<std::string>& Batch::parameter_names() const { return contents_->names; }

bool Batch::has_common_parameters() const { return contents_->common_names; }

std::shared_ptr<const double[]> Batch::parameters() const {
  const BatchContents& batch = *contents_;
  if (batch.accelerator && !batch.names.empty()) return batch.accelerator->parameters();
  const auto table = uninitialised<double>(batch.size * batch.names.size());
  write_parameters(batch, table.get());
  return table;
}

void Batch::standard_errors(double* errors, double* freedom) const {
  const BatchContents& batch = *contents_;
  const std::size_t width = batch.names.size();
  if (width == 0) {
    std::fill_n(freedom, batch.size, NAN);
    return;
  }
  const auto slow = static_cast<double>(batch.members.size() + batch.untested.size());
  const double each = kNanosecondsPerRowOfTable +
                      kNanosecondsPerUncertainty * slow / static_cast<double>(batch.size + 1);
  for_each_series(batch.size, each, [&](std::size_t begin, std::size_t end) {
    for (std::size_t series = begin, at = begin * width; series < end; ++series, at += width) {
      std::shared_ptr<const Fit> own;
      if (const auto* member = batch.member(series)) {
        own = member->fit;
      } else if (const std::optional<Data> rows = batch.rows_to_test(series)) {
        own = batch.accelerator->fit(series, &*rows);
      } else if (batch.accelerator->has_fit(series)) {
        freedom[series] = batch.accelerator->standard_errors(series, errors + at);
        continue;
      }
      std::vector<double> values;
      if (own && own->has_uncertainty()) values = own->uncertainty().standard_errors;
      write_row(batch, own.get(), values, errors + at);
      freedom[series] = values.empty() ? NAN : own->freedom();
    }
  });
}

}  // namespace fastcurve::core
