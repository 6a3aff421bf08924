// Classes whose methods and constructors are overloaded.
#ifndef TVM_FFI_REFLECTION_OVERLOAD_H_
#define TVM_FFI_REFLECTION_OVERLOAD_H_

#include <tvm/ffi/reflection/registry.h>

namespace tvm::ffi {
namespace details {

struct OverloadSignature {
  int32_t arity;
  const TypeText* types;
  int32_t (*count_accepted)(const TVMFFIAny* args);  // Up to the first that does not convert.
};

template <size_t... kIndex, typename R, typename... Args>
OverloadSignature DescribeOverload(TypedCall<std::index_sequence<kIndex...>, R, Args...>) {
  return {sizeof...(Args), kSignature<Plain<R>, Plain<Args>...>,
          []([[maybe_unused]] const TVMFFIAny* args) {
            int32_t count = 0;
            static_cast<void>(((CanCast<Plain<Args>>(args + kIndex) && ++count != 0) && ...));
            return count;
          }};
}

// A function that runs its own overload if the arguments fit, and else asks the next.
class OverloadChain : public FunctionObj {
 public:
  OverloadChain(OwnedValue function, OverloadSignature signature, std::string name)
      : function_(std::move(function)), signature_(signature), name_(std::move(name)) {
    safe_call = SafeCallThroughCpp;
    cpp_call = reinterpret_cast<void*>(&Dispatch);
  }

  // Takes over `function`, and returns an owned reference to the chain of all of that name. A
  // template, so that only its users compile it.
  template <typename Self = OverloadChain>
  TVM_FFI_COLD TVM_FFI_HIDDEN static TVMFFIObject* Add(int32_t owner, const char* name,
                                                       TVMFFIObject* function,
                                                       OverloadSignature signature) {
    OwnedValue held(TaggedObject(function));
    TVMFFIObject* added =
        HeaderOf(NewObject<Self>(0, std::move(held), signature, QualifiedName(owner, name)));
    OverloadChain* first = Find(owner, name);
    if (first == nullptr) return added;
    OverloadChain* last = first;
    while (last->next() != nullptr) last = last->next();
    last->next_.Adopt(TaggedObject(added));
    RetainStrong(HeaderOf(first));
    return HeaderOf(first);
  }

 private:
  OverloadChain* next() const { return ObjectAt<OverloadChain>(HandleIn(next_.raw)); }

  TVM_FFI_HIDDEN static OverloadChain* Find(int32_t owner, std::string_view name) {
    const TypeInfo* type = TVMFFIGetTypeInfo(owner);
    for (int32_t i = 0; i < type->num_methods; ++i) {
      if (ToStringView(type->methods[i].name) != name) continue;
      auto* found = ObjectAt<FunctionObj>(type->methods[i].method.v_obj);
      if (found->cpp_call == reinterpret_cast<void*>(&Dispatch)) {
        return static_cast<OverloadChain*>(found);
      }
    }
    return nullptr;
  }

  TVM_FFI_HIDDEN static void Dispatch(const FunctionObj* function, const AnyView* views,
                                      int32_t count, Any* result) {
    const auto* first = static_cast<const OverloadChain*>(function);
    const auto* args = reinterpret_cast<const TVMFFIAny*>(views);
    for (const OverloadChain* at = first; at != nullptr; at = at->next()) {
      if (at->signature_.arity != count || at->signature_.count_accepted(args) != count) continue;
      return ObjectAt<FunctionObj>(at->function_.raw.v_obj)->CallPacked(views, count, result);
    }
    first->FailNoMatch(args, count);
  }

  [[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN void FailNoMatch(const TVMFFIAny* args,
                                                            int32_t count) const {
    std::string lines;
    int32_t number = 0;
    for (const OverloadChain* at = this; at != nullptr; at = at->next()) {
      lines.append(Concat({"\n  Overload #", Decimal(number++), ": ", at->Refusal(args, count)}));
    }
    Fail("TypeError", {"No matching overload found when calling: `", name_, "` with ",
                       Decimal(count), " arguments: ", lines});
  }

  std::string Refusal(const TVMFFIAny* args, int32_t count) const {
    const bool counted = count == signature_.arity;
    ErrorStream text;
    PrintRefusal(text.stream(), Concat({name_}).c_str(), signature_.types, signature_.arity,
                 counted ? args : nullptr, counted ? signature_.count_accepted(args) : count);
    return ErrorStream::TextOf(text.stream());
  }

  OwnedValue function_;
  OverloadSignature signature_;
  std::string name_;
  OwnedValue next_;
};

}  // namespace details

namespace reflection {

// As ObjectDef, but a repeated name adds an overload. A call runs the first that accepts its
// arguments.
template <typename T>
class OverloadObjectDef : public details::ClassDef<T, OverloadObjectDef<T>> {
  using Base = details::ClassDef<T, OverloadObjectDef>;
  friend Base;

 public:
  template <typename... Extra>
  explicit OverloadObjectDef(const Extra&... extra) : Base(extra...) {}

 private:
  template <typename F>
  static void AddMethod(int32_t owner, const char* name, F f, const details::MemberNotes& notes) {
    using Signature = details::FunctionInfo<F>;
    TVMFFIObject* chain = details::OverloadChain::Add(
        owner, name, details::NewMemberFunction(owner, name, std::move(f)),
        details::DescribeOverload(Signature()));
    details::RegisterFunction(owner, name, chain, Signature::TypeSchema, notes);
  }
};

}  // namespace reflection
}  // namespace tvm::ffi
#endif  // TVM_FFI_REFLECTION_OVERLOAD_H_
