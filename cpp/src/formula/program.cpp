#include "formula/program.hpp"

#include <algorithm>

namespace fastcurve::formula {

Program::Program(const Graph& graph, const std::vector<Id>& tiles, const std::vector<Id>& numbers) {
  std::vector<Id> roots = tiles;
  roots.insert(roots.end(), numbers.begin(), numbers.end());
  const std::vector<Id> ids = graph.needed_by(roots);

  std::vector<Id> last_use(graph.size(), kNone);
  for (const Id id : ids) {
    for (const Id operand : {graph[id].a, graph[id].b, graph[id].c}) {
      if (operand != kNone) last_use[operand] = id;
    }
  }
  for (const Id id : tiles) last_use[id] = kNone;

  std::vector<std::int32_t> spare;
  const auto new_tile = [&] {
    if (spare.empty()) return static_cast<std::int32_t>(kTile * tile_count_++);
    const std::int32_t place = spare.back();
    spare.pop_back();
    return place;
  };
  std::vector<std::int32_t> place(graph.size());
  for (const Id id : ids) {
    Node node = graph[id];
    const Id operands[] = {node.a, node.b, node.c};
    for (Id* operand : {&node.a, &node.b, &node.c}) {
      *operand = *operand == kNone ? -1 : place[*operand];
    }
    if (!node.varies) {
      numbers_.push_back(node);
      place[id] = -static_cast<std::int32_t>(numbers_.size());
    } else if (node.op != Op::x) {
      place[id] = new_tile();
      if (node.op == Op::whole_power) node.b = node.whole();
      code_.push_back({node.op, place[id], node.a, node.b, node.c});
      for (const Id operand : operands) {
        if (operand == kNone || last_use[operand] != id || place[operand] <= 0) continue;
        spare.push_back(place[operand]);
        last_use[operand] = kNone;
      }
    }
  }

  for (const Id id : numbers) number_places_.push_back(place[id]);
  for (const Id id : tiles) {
    if (place[id] < 0) {
      const auto tile = static_cast<std::int32_t>(kTile * tile_count_++);
      const bool is_constant = graph[id].op == Op::constant;
      if (is_constant) constant_tiles_.emplace_back(tile, graph[id].number);
      if (!is_constant) code_.push_back({Op::copy, tile, place[id], -1, -1});
      place[id] = tile;
    }
    tile_places_.push_back(place[id]);
  }
}

Evaluator::Evaluator(const Program& program)
    : program_(program), run_(FASTCURVE_WIDEST(interpreter).run) {
  constexpr std::size_t kAlignment = 64;
  const std::size_t tiles = kTile * program.tile_count_ * sizeof(double);
  std::size_t space = tiles + kAlignment;
  block_.reset(new double[program.numbers_.size() + space / sizeof(double)]);
  void* first_tile = block_.get() + program.numbers_.size();
  memory_ = static_cast<double*>(std::align(kAlignment, tiles, first_tile, space));
  for (const auto& [place, value] : program.constant_tiles_)
    std::fill_n(memory_ + place, kTile, value);
}

void Evaluator::set(const double* parameters) {
  double* out = memory_;
  for (const Node& node : program_.numbers_) {
    const double value = node.op == Op::constant ? node.number
                         : node.op == Op::parameter
                             ? parameters[node.whole()]
                             : apply(node, memory_[node.a], memory_[node.b], memory_[node.c]);
    *--out = value;
  }
}

void Evaluator::values(const double* x, std::size_t n, double* out, std::size_t k) {
  for (std::size_t at = 0; at < n; at += kTile) {
    const std::size_t count = std::min(kTile, n - at);
    run(x + at, count);
    std::copy_n(tile(k), count, out + at);
  }
}

}  // namespace fastcurve::formula
