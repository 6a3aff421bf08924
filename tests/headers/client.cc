// Instantiates the templates that kernel libraries use, in the ways that they use them.
#define TVM_FFI_DLL_EXPORT_INCLUDE_METADATA 1
#include <tvm/ffi/box.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/extra/dtype.h>
#include <tvm/ffi/extra/module.h>
#include <tvm/ffi/tvm_ffi.h>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#endif

// Clients declare these themselves.
namespace ffi = tvm::ffi;
using ffi::Tensor;
inline bool operator==(DLDevice a, DLDevice b) { return a.device_id == b.device_id; }
inline std::ostream& operator<<(std::ostream& out, DLDevice at) { return out << at.device_id; }

namespace client {

namespace details {}
using namespace tvm::ffi;  // NOLINT(google-build-using-namespace)

enum class Mode : uint8_t { kFast, kExact };

struct Heap {
  void AllocData(DLTensor* tensor) { tensor->data = std::malloc(GetDataSize(*tensor)); }
  void FreeData(DLTensor* tensor) { std::free(tensor->data); }
};

Tensor Tensors(TensorView x, ConstTensorView weights, MutableTensorView y,
               Optional<TensorView> bias, Optional<Tensor> mask, Shape shape, DLDataType dtype,
               DLDevice device, Mode mode) {
  TVM_FFI_ICHECK_EQ(x.ndim(), shape.size()) "a literal with no <<";
  TVM_FFI_ICHECK_EQ(x.device().device_type, kDLCUDA) << x.shape();
  TVM_FFI_CHECK_NE(x.dtype(), tvm_ffi::dtype_trait<__half>::value, TypeError);
  TVM_FFI_DCHECK(weights.IsContiguous() && y.stride(-1) == 1 && x.device() == device);
  if (bias.has_value()) TVM_FFI_ICHECK_NOTNULL(bias.value().data_ptr());
  if (mask) return mask.value().as_strided({2, 2}, {1, 2}, 1);
  if (mode == Mode::kFast) return Tensor::FromNDAlloc(Heap(), shape, dtype, device);
  return Tensor::FromEnvAlloc(TVMFFIEnvTensorAlloc, {x.size(0), 2}, dtype, device);
}

Map<String, Any> Containers(Array<int64_t> array, List<String> list, Dict<String, double> dict,
                            const Map<int, Array<Tensor>>& nested, const std::string& text) {
  array.push_back(1);
  array.insert(array.begin(), array.begin(), array.end());
  list.erase(list.begin());
  list.push_back(list.back() + text);
  for (const auto& [key, tensors] : nested) dict.Set(list[key], tensors.size());
  dict.erase("gone");
  const std::vector<int64_t> copy(array.begin(), array.end());
  return {{"shape", Shape(copy)},
          {"halves", array.Map([](int64_t x) { return x / 2.0; })},
          {"found", dict.Get("key").value_or(0.0)},
          {"first", nested.as<MapObj>()->begin()->first},
          {"box", Box<std::vector<int64_t>>::Make(copy)}};
}

struct NodeObj : Object {
  Optional<String> name;
  Optional<int> weight;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("client.Node", NodeObj, Object);
  static constexpr bool _type_mutable = true;
};
struct Node : ObjectRef {
  TVM_FFI_DEFINE_OBJECT_REF_METHODS_NULLABLE(Node, ObjectRef, NodeObj);
};

Expected<Node> Objects(RValueRef<Node> given, NodeObj* raw, TypedFunction<int(Node)> weigh,
                       Box<std::string> label, AnyView anything) {
  Node node = *std::move(given);
  node->weight = weigh(GetRef<Node>(raw));
  node->name = String(*label);
  const WeakObjectPtr<NodeObj> weak = make_arc<NodeObj>();
  if (node->weight == 0 || node->name != "x" || weak.expired()) return Node(weak.lock());
  if (const auto f = anything.try_cast<Function>()) return f->CallExpected<Node>(node, 1.5, "text");
  TVM_FFI_THROW(ValueError) << anything.GetTypeKey();
}

class Plugin : public ModuleObj {
 public:
  const char* kind() const final { return "plugin"; }
  Optional<Function> GetFunction(const String& name) final {
    if (name == "tensors") return Function::FromTyped(Tensors);
    return Function(nullptr);
  }
};

template <typename T, int kSize>
struct Kernel {
  static Module Run() { return Module(make_object<Plugin>()); }
};

TVM_FFI_STATIC_INIT_BLOCK() {
  Function::SetGlobal("client.count", Function([](PackedArgs args, Any* result) {
                        *result = args.size() + Function::ListGlobalNames().size();
                      }));
}

TVM_FFI_DLL_EXPORT_TYPED_FUNC(tensors, Tensors);
TVM_FFI_DLL_EXPORT_TYPED_FUNC_DOC(tensors, "Takes every kind of tensor.");
TVM_FFI_DLL_EXPORT_TYPED_FUNC(containers, &Containers);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(objects, Objects)
TVM_FFI_DLL_EXPORT_TYPED_FUNC(plugin, (Kernel<float, 4>::Run));

}  // namespace client
