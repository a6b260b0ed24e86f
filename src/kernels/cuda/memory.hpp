// Arrays in the GPU's memory.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace infodim::kernels::cuda {

enum class Direction { to_device, to_host, within_device };

/// Filled with zeros.
void* allocate(size_t bytes);
void release(void* memory) noexcept;
void clear_bytes(void* memory, size_t bytes);
/// The host's side, if any, is done with on return.
void copy_bytes(void* to, const void* from, size_t bytes, Direction direction);

template <class Item>
using DeviceArray = std::unique_ptr<Item, decltype(&release)>;

template <class Item>
DeviceArray<Item> device_array(size_t count) {
  return {static_cast<Item*>(allocate(count * sizeof(Item))), release};
}

template <class Item>
void upload(Item* to, const std::vector<Item>& from) {
  copy_bytes(to, from.data(), from.size() * sizeof(Item), Direction::to_device);
}

template <class Item>
DeviceArray<Item> on_device(const std::vector<Item>& items) {
  DeviceArray<Item> array = device_array<Item>(items.size());
  upload(array.get(), items);
  return array;
}

template <class Item>
std::vector<Item> download(const Item* from, size_t count) {
  std::vector<Item> items(count);
  copy_bytes(items.data(), from, count * sizeof(Item), Direction::to_host);
  return items;
}

}  // namespace infodim::kernels::cuda
