// A library that makes and reads boxes. VARIANT changes what two of its types are.
#include <tvm/ffi/box.h>

#include <map>

namespace vendor {

struct Image {
  std::string name;
  std::unique_ptr<int> pixels;
  tvm::ffi::Any witness;
};
struct Resized {
  char bytes[8 * VARIANT];
};
struct alignas(8 * VARIANT) Realigned {
  char bytes[16];
};

}  // namespace vendor

namespace {

using tvm::ffi::Any;
using tvm::ffi::Box;
using Table = std::map<std::string, std::vector<std::function<int(char)>>>;

struct Private {};

}  // namespace

// Not in the namespace, whose name would give these types away.
[[maybe_unused]] static auto MakeLocal() {
  struct Local {};
  return Local();
}
static const auto kLambda = [] {};

namespace {

// Calls `use` with a null pointer to the type of that name.
template <typename Use>
Any WithType(const std::string& name, Use use) {
  if (name == "table") return use(static_cast<Table*>(nullptr));
  if (name == "resized") return use(static_cast<vendor::Resized*>(nullptr));
  if (name == "realigned") return use(static_cast<vendor::Realigned*>(nullptr));
  if (name == "local") return use(static_cast<decltype(MakeLocal())*>(nullptr));
  if (name == "lambda") return use(static_cast<decltype(kLambda)*>(nullptr));
  return use(static_cast<Private*>(nullptr));
}

Any Make(const std::string& name) {
  return WithType(name, [](auto* type) {
    using T = std::remove_pointer_t<decltype(type)>;
    if constexpr (std::is_default_constructible_v<T>) {
      return Box<T>::Make();
    } else {
      return Box<T>::Make(kLambda);
    }
  });
}

void Take(const std::string& name, const Any& box) {
  WithType(name,
           [&box](auto* type) { return box.cast<Box<std::remove_pointer_t<decltype(type)>>>(); });
}

Box<vendor::Image> MakeImage(const std::string& name, Any witness) {
  return Box<vendor::Image>::Make(name, std::make_unique<int>(0), std::move(witness));
}

std::string TouchImage(Box<vendor::Image> image) {
  return image->name + " " + std::to_string(++*image->pixels);
}

}  // namespace

TVM_FFI_DLL_EXPORT_TYPED_FUNC(make, Make);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(take, Take);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_image, MakeImage);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(touch_image, TouchImage);
