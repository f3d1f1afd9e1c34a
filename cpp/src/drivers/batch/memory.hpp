// Uninitialised memory for results, whose pages cost nothing until they are written.
#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

namespace fastcurve::core {

/// On large pages if it is large, as NumPy has it: faults on small ones can outlast the fits that
/// fill them.
std::shared_ptr<void> allocate(std::size_t bytes);

/// For plain numbers and pointers.
template <class T>
std::shared_ptr<T[]> uninitialised(std::size_t size) {
  const std::shared_ptr<void> memory = allocate(size * sizeof(T));
  return {memory, static_cast<T*>(memory.get())};
}

/// Hands out runs of doubles that stay where they are.
class Arena {
 public:
  /// The next run begins here, and may have up to `most` entries.
  double* room(std::size_t most);
  /// Takes that run.
  double* take(std::size_t size);

 private:
  std::vector<std::shared_ptr<double[]>> chunks_;
  std::size_t total_ = 0;
  std::size_t left_ = 0;
  double* next_ = nullptr;
};

/// As many as are in use at once, so that few pages are left half full.
class Arenas {
 public:
  Arena& borrow();
  void give_back(Arena& arena);

 private:
  std::mutex mutex_;
  std::list<Arena> all_;
  std::vector<Arena*> idle_;
};

}  // namespace fastcurve::core
