// Uninitialised memory for results, whose pages cost nothing until they are written.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace fastcurve::core {

/// Asks for large pages, as NumPy does: faults on small ones can outlast the fits that fill them.
void advise_large_pages(void* memory, std::size_t bytes);

template <class T>
std::shared_ptr<T[]> uninitialised(std::size_t size) {
  std::shared_ptr<T[]> memory(new T[size]);
  advise_large_pages(memory.get(), size * sizeof(T));
  return memory;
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

}  // namespace fastcurve::core
