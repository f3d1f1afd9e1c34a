// Part of a graph, arranged to be evaluated a tile of x at a time.
#pragma once

#include <memory>
#include <vector>

#include "formula/graph.hpp"
#include "formula/interpreter.hpp"

namespace fastcurve::formula {

class Program {
 public:
  /// Gives a tile of values for each of `tiles`, and one number for each of `numbers`, which must
  /// not depend on x.
  Program(const Graph& graph, const std::vector<Id>& tiles, const std::vector<Id>& numbers = {});

  double nanoseconds_per_point() const { return 2.0 + 0.15 * static_cast<double>(code_.size()); }

 private:
  friend class Evaluator;

  std::vector<Node> numbers_;  // what does not depend on x; its operands are places
  std::vector<Instruction> code_;
  std::vector<std::pair<std::int32_t, double>> constant_tiles_;
  std::vector<std::int32_t> tile_places_;
  std::vector<std::int32_t> number_places_;
  std::size_t tile_count_ = 1;
};

/// The memory for one thread to run a program, which must outlive it.
class Evaluator {
 public:
  explicit Evaluator(const Program& program);

  void set(const double* parameters);
  double number(std::size_t k) const { return memory_[program_.number_places_[k]]; }

  /// For 1 to kTile points. Each tile is padded to whole vectors with its last value.
  void run(const double* x, std::size_t n) {
    run_(program_.code_.data(), program_.code_.size(), x, n, memory_);
  }
  const double* tile(std::size_t k) const { return memory_ + program_.tile_places_[k]; }

  /// The values of tile k for any number of points.
  void values(const double* x, std::size_t n, double* out, std::size_t k = 0);

 private:
  const Program& program_;
  std::unique_ptr<double[]> block_;
  double* memory_;
  decltype(Interpreter::run) run_;
};

}  // namespace fastcurve::formula
