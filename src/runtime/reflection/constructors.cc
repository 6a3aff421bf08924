// Constructors that are made from a type's fields.
#include <tvm/ffi/reflection/registry.h>

#include <algorithm>
#include <atomic>

#include "runtime/core/type_table.h"

namespace ferrule {
namespace {

// In the order of the parameters.
enum class Role { kRequired, kDefaulted, kKeywordOnly, kNotParameter };

bool HasDefault(const TVMFFIFieldInfo& field) {
  return (field.flags & kTVMFFIFieldFlagBitMaskHasDefault) != 0;
}

Role RoleOf(const TVMFFIFieldInfo& field) {
  if ((field.flags & kTVMFFIFieldFlagBitMaskInitOff) != 0) return Role::kNotParameter;
  if ((field.flags & kTVMFFIFieldFlagBitMaskKwOnly) != 0) return Role::kKeywordOnly;
  return HasDefault(field) ? Role::kDefaulted : Role::kRequired;
}

class InitPlan {
 public:
  explicit InitPlan(const TypeInfo* type) : type_(type) {
    reflection::ForEachFieldInfo(type, [this](const TVMFFIFieldInfo* field) {
      if (RoleOf(*field) == Role::kNotParameter && !HasDefault(*field)) return;
      fields_.push_back(*field);
      positional_ += RoleOf(*field) < Role::kKeywordOnly ? 1 : 0;
      parameters_ += RoleOf(*field) < Role::kNotParameter ? 1 : 0;
    });
    std::stable_sort(fields_.begin(), fields_.end(),
                     [](const auto& a, const auto& b) { return RoleOf(a) < RoleOf(b); });
  }

  // The arguments are values, then optionally the keyword marker, and names with values.
  ObjectRef Construct(const TVMFFIAny* args, size_t count) const {
    size_t given = 0;
    while (given < count && HandleIn(args[given]) != marker_) ++given;
    if (given > positional_) {
      Refuse({"takes at most ", Decimal(positional_), " positional argument(s), but ",
              Decimal(given), " were given"});
    }
    if (given == count) return Fill([=](size_t i) { return i < given ? args + i : nullptr; });

    const TVMFFIAny* few[16] = {};
    std::vector<const TVMFFIAny*> many(fields_.size() > std::size(few) ? fields_.size() : 0);
    const TVMFFIAny** values = many.empty() ? few : many.data();
    for (size_t i = 0; i < given; ++i) values[i] = args + i;
    MatchKeywords(args + given + 1, count - given - 1, given, values);
    return Fill([values](size_t i) { return values[i]; });
  }

 private:
  // Keywords mostly come in order, so each search starts at `next`, after the last match.
  void MatchKeywords(const TVMFFIAny* pairs, size_t count, size_t next,
                     const TVMFFIAny** values) const {
    if (count % 2 != 0) Refuse({"needs an even number of key-value arguments after KWARGS"});
    for (const TVMFFIAny* pair = pairs; pair != pairs + count; pair += 2) {
      if (!TypeTraits<String>::Accepts(pair)) {
        Refuse({"got a keyword of type `", TypeIndexToTypeKey(pair->type_index), "`"});
      }
      const std::string_view name = TextOf(*pair);
      for (size_t tried = 0;; ++tried, ++next) {
        if (tried == parameters_) Refuse({"got an unexpected keyword argument '", name, "'"});
        if (next == parameters_) next = 0;
        if (ToStringView(fields_[next].name) == name) break;
      }
      if (values[next] != nullptr) Refuse({"got multiple values for argument '", name, "'"});
      values[next++] = pair + 1;
    }
  }

  template <typename ValueAt>
  ObjectRef Fill(const ValueAt& value_at) const {
    ObjectRef object(CreateEmptyObject(type_));
    size_t position = 0;
    for (const TVMFFIFieldInfo& field : fields_) {
      const TVMFFIAny* value = value_at(position++);
      if (value == nullptr && !HasDefault(field)) {
        Refuse({"missing required ", RoleOf(field) == Role::kKeywordOnly ? "keyword-only " : "",
                "argument: '", ToStringView(field.name), "'"});
      }
      void* address = FieldAddress(&field, object.get());
      const int status = value != nullptr ? reflection::CallFieldSetter(&field, address, value)
                                          : reflection::CallFieldSetterToDefault(&field, address);
      if (TVM_FFI_PREDICT_FALSE(status != 0)) FailField(field, status, value != nullptr);
    }
    return object;
  }

  std::string Name() const { return QualifiedName(type_->type_index, "__ffi_init__()"); }

  [[noreturn]] TVM_FFI_COLD void Refuse(std::initializer_list<std::string_view> reason) const {
    Fail("TypeError", {Name(), " ", Concat(reason)});
  }

  // A factory's error, and one that the host language holds, pass as they are.
  [[noreturn]] TVM_FFI_COLD void FailField(const TVMFFIFieldInfo& field, int status,
                                           bool was_given) const {
    const auto cause = ObjectUnsafe::RefFromOwned<Error>(TakeRaised(status));
    if (!was_given || cause.kind() == "EnvErrorAlreadySet") throw Error(cause);
    throw Error(cause.kind(),
                Concat({Name(), " field '", ToStringView(field.name), "':\n  ", cause.message()}),
                cause.backtrace(), std::optional<Error>(cause), std::nullopt);
  }

  const TypeInfo* type_;
  const TVMFFIObject* marker_ = HandleOf(KeywordMarker());
  std::vector<TVMFFIFieldInfo> fields_;  // Those that the constructor sets, by role.
  size_t positional_ = 0;
  size_t parameters_ = 0;
};

// The plan waits for the first call, because a parent may be described after its child.
class GeneratedInit : public FunctionObj {
 public:
  explicit GeneratedInit(const TypeInfo* type) : type_(type) {
    cpp_call = nullptr;
    safe_call = [](void* handle, const TVMFFIAny* args, int32_t count, TVMFFIAny* result) {
      return Guard([=] {
        TypeTraits<ObjectRef>::MoveToAny(
            ObjectAt<GeneratedInit>(handle)->plan().Construct(args, count), result);
      });
    };
  }
  ~GeneratedInit() { delete plan_.load(); }

 private:
  const InitPlan& plan() {
    const InitPlan* plan = plan_.load(std::memory_order_acquire);
    if (TVM_FFI_PREDICT_TRUE(plan != nullptr)) return *plan;
    auto made = std::make_unique<const InitPlan>(type_);
    return plan_.compare_exchange_strong(plan, made.get()) ? *made.release() : *plan;
  }

  const TypeInfo* type_;
  std::atomic<const InitPlan*> plan_{nullptr};
};

void RegisterInit(int32_t type_index) {
  const Any init(Function(make_object<GeneratedInit>(&TypeAt(type_index))));
  RegisterAttr(type_index, reflection::type_attr::kInit, RawOf(init));
}

// The arguments are a type's key or index, then names with values.
void MakeObject(PackedArgs args, Any* result) {
  if (args.size() % 2 != 1) {
    Fail("TypeError", {"ffi.MakeObjectFromPackedArgs takes a type, then a value for each name"});
  }
  const int32_t type_index = args[0].type_index() == kTVMFFIInt
                                 ? args[0].cast<int32_t>()
                                 : TypeKeyToIndex(ViewOf(args[0].cast<String>()));
  const reflection::ObjectCreator create(&TypeAt(type_index));
  Map<String, Any> values;
  for (int i = 1; i < args.size(); i += 2) {
    const auto name = args[i].cast<String>();
    if (values.count(name) != 0) Fail("TypeError", {"The field `", ViewOf(name), "` is repeated"});
    values.Set(name, args[i + 1]);
  }
  *result = create(values);
}

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineGlobal("ffi._RegisterFFIInit", RegisterInit);
  DefinePackedGlobal("ffi.MakeObjectFromPackedArgs", MakeObject);
}

}  // namespace ferrule
