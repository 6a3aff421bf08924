// Makes two builds of peer.cc work on each other's objects.
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/reflection/accessor.h>

#include <random>

#include "driver.h"

namespace {

// What a container should hold. A sequence's keys are its positions.
class Model {
 public:
  explicit Model(bool is_table) : is_table_(is_table) {}

  // Applies a random edit, both here and through `edit`.
  void Step(std::mt19937& random, size_t limit, const Function& edit, Any* slot) {
    const size_t dice = random() % 200;
    const Any value = Witness::Make();
    if (dice == 0) {
      edit(static_cast<void*>(slot), "clear", 0, nullptr);
      entries_.clear();
    } else if (entries_.empty() || (dice < 120 && entries_.size() < limit)) {
      const size_t at = is_table_ ? entries_.size() : random() % (entries_.size() + 1);
      entries_.insert(entries_.begin() + at, {next_id_++, value});
      edit(static_cast<void*>(slot), "add", KeyAt(at), value);
    } else {
      const size_t at = random() % entries_.size();
      edit(static_cast<void*>(slot), dice % 2 == 0 ? "set" : "erase", KeyAt(at), value);
      entries_[at].second = value;
      if (dice % 2 != 0) entries_.erase(entries_.begin() + at);
    }
  }

  // Gives the position of each entry that `visit_container` meets. Apache's headers move an
  // overwritten key to the end of a large table, so the order itself is not the model's to say.
  std::vector<size_t> Check(const Function& visit_container, const Any& container) const {
    std::vector<size_t> order;
    visit_container(container, Function::FromTyped([&](const Any& key, const Any& value) {
                      size_t at = 0;
                      while (at < entries_.size() && !entries_[at].second.same_as(value)) ++at;
                      TVM_FFI_ICHECK(at < entries_.size() && AnyEqual()(key, KeyAt(at)));
                      order.push_back(at);
                    }));
    TVM_FFI_ICHECK_EQ(order.size(), entries_.size());
    return order;
  }

 private:
  Any KeyAt(size_t at) const {
    if (!is_table_) return at;
    const int64_t id = entries_[at].first;
    if (id % 4 == 0) return id;
    if (id % 4 == 1) return id + 0.5;
    return (id % 4 == 2 ? "" : "a key on the heap ") + std::to_string(id);
  }

  bool is_table_;
  int64_t next_id_ = 0;
  std::vector<std::pair<int64_t, Any>> entries_;
};

void ExchangeContainers(const std::string& kind, char** paths) {
  const Library peers[] = {Library(paths[0]), Library(paths[1])};
  const Function edit[] = {peers[0]["edit_container"], peers[1]["edit_container"]};
  const Function visit[] = {peers[0]["visit_container"], peers[1]["visit_container"]};
  std::mt19937 random(1);
  // Many short lives meet every order of the early changes of layout; a few long ones grow.
  for (int life = 0; life < 204; ++life) {
    const size_t limit = life < 200 ? 2 + life % 12 : 150;
    Any container = peers[random() % 2]["make_container"](kind);
    Model model(kind == "map" || kind == "dict");
    for (size_t step = 0; step < 5 * limit; ++step) {
      // With a second owner, an Array or a Map must be copied, and a List or a Dict must not.
      const Any alias = random() % 8 == 0 ? container : Any();
      const Model before = model;
      model.Step(random, limit, edit[random() % 2], &container);
      if (alias != nullptr) {
        (kind == "list" || kind == "dict" ? model : before).Check(visit[step % 2], alias);
      }
      if (limit > 100 && step % 16 != 0) continue;
      TVM_FFI_ICHECK(model.Check(visit[0], container) == model.Check(visit[1], container));
    }
    peers[random() % 2]["drop"](static_cast<void*>(&container));
  }
}

using Exchange = void (*)(const Library& maker, const Library& user);

template <Exchange kExchange>
void BothWays(char** paths) {
  const Library peers[] = {Library(paths[0]), Library(paths[1])};
  kExchange(peers[0], peers[1]);
  kExchange(peers[1], peers[0]);
}

// Both sides set keys that are equal but distinct objects, so they must agree on the type's hooks.
void ShareKeys(const Library& maker, const Library& user, const Function& make_key) {
  constexpr size_t kCount = 100;  // Some hashes then look like type indices.
  Any table = maker["make_container"]("map");
  for (const Library* editor : {&maker, &user}) {
    for (size_t i = 0; i < kCount; ++i) {
      (*editor)["edit_container"](static_cast<void*>(&table), "set", make_key(i), i);
    }
  }
  TVM_FFI_ICHECK_EQ(table.as<MapObj>()->size(), kCount);
}

void BigIntKeys(const Library& maker, const Library& user) {
  ShareKeys(maker, user, Function::FromTyped([](int64_t low) {
              const int64_t words[] = {low, 1};
              const TVMFFIByteArray bytes{reinterpret_cast<const char*>(words), sizeof(words)};
              TVMFFIAny key;
              TVM_FFI_CHECK_SAFE_CALL(TVMFFIBigIntFromByteArray(&bytes, &key));
              return details::Own(key);
            }));
}

template <int kOwner>
void HookedKeys(char** paths) {
  const Library owner(paths[kOwner]);
  const Any key = owner["make_key"](1000);
  TVM_FFI_ICHECK_EQ(AnyHash()(key), details::MixHash(key.type_index(), 1000));
  ShareKeys(owner, Library(paths[1 - kOwner]), owner["make_key"]);
}

void Errors(const Library& maker, const Library& user) {
  for (const Function& thrower : {maker["throw_now"], maker["make_thrower"]().cast<Function>()}) {
    TVM_FFI_ICHECK(user["catch_error"](thrower).cast<String>().starts_with("PeerError: thrown by"));
    const Error passed = ErrorFrom(user["pass_on"], thrower, "error");
    TVM_FFI_ICHECK_EQ(passed.kind(), "PeerError");
    TVM_FFI_ICHECK(!passed.cause_chain() && !passed.extra_context());
    TVM_FFI_ICHECK_NE(passed.backtrace().find("peer.cc"), std::string::npos);
    TVM_FFI_ICHECK_EQ(ErrorFrom(user["pass_on"], thrower, "standard").kind(), "InternalError");
    TVM_FFI_ICHECK_EQ(ErrorFrom(user["pass_on"], thrower, "pending").kind(), "EnvErrorAlreadySet");
  }
  TVM_FFI_ICHECK_EQ(ErrorFrom(maker["throw_now"], 1.5).kind(), "TypeError");
}

void Modules(const Library& maker, const Library& user) {
  const Any witness = Witness::Make();
  for (const auto& [outer, inner] : {std::pair(&maker, &user), std::pair(&user, &maker)}) {
    const Any root = (*outer)["make_module"](nullptr);
    const Any import = (*inner)["make_module"](witness);
    TVM_FFI_ICHECK(user["use_modules"](root, import).same_as(witness));
    const Function import_module = Function::GetGlobalRequired("ffi.ModuleImportModule");
    TVM_FFI_ICHECK_EQ(ErrorFrom(import_module, import, root).kind(), "RuntimeError");
  }
}

void Tensors(const Library& maker, const Library& user) {
  Any tensor = maker["make_tensor"](Array<int>{3, 2}, "float32", Witness::Make());
  const void* data = tensor.cast<Tensor>().data_ptr();
  tensor = user["through_dlpack"](tensor);
  TVM_FFI_ICHECK_EQ(tensor.cast<Tensor>().data_ptr(), data);
  TVM_FFI_ICHECK_EQ(user["sum_first_column"](tensor).cast<double>(), 9);
  TVM_FFI_ICHECK_EQ(maker["sum_through"](user["sum_first_column"], tensor).cast<double>(), 9);
  TVM_FFI_ICHECK_EQ(Witness::alive, 1);
  user["drop"](static_cast<void*>(&tensor));
}

String ReprOf(const Any& value) {
  return Function::GetGlobalRequired("ffi.ReprPrint")(value).cast<String>();
}

void Classes(const Library& maker, const Library& user) {
  const auto prefix = maker["prefix"]().cast<String>();
  TVM_FFI_ICHECK_EQ(ReprOf(user["use_point"](prefix + "Point")),
                    prefix + R"(Point(x=4, label="a label"))");
  const Any options = Function::GetGlobalRequired("ffi.MakeObjectFromPackedArgs")(
      prefix + "Options", "payload", Array<Any>{1.5});
  TVM_FFI_ICHECK_EQ(ReprOf(options), prefix + "Options(payload=(1.5,), limit=7)");
  TVM_FFI_ICHECK_EQ(ErrorFrom(Function::GetGlobalRequired(prefix + "throw"), "").kind(),
                    "PeerError");
}

void GeneratedConstructor(const Library& maker, const Library& /*user*/) {
  const std::string key = maker["prefix"]().cast<String>() + "Options";
  // The headers of 0.1.10 make it a method. With later ones, the runtime makes it an attribute.
  const AnyView attribute = reflection::TypeAttrColumn("__ffi_init__")[TypeKeyToIndex(key)];
  const Function init = attribute != nullptr ? attribute.cast<Function>()
                                             : reflection::GetMethod(key, "__ffi_init__");
  const Any keywords = Function::GetGlobalRequired("ffi.GetKwargsObject")();
  const Any options = init(true, keywords, "limit", 2);
  TVM_FFI_ICHECK_EQ(ReprOf(options), key + "(payload=True, limit=2)");
  TVM_FFI_ICHECK_EQ(ErrorFrom(init).kind(), "TypeError");
}

// The second library is a copy of the first.
void Duplicate(char** paths) {
  const Library first(paths[0]);
  const Error error =
      ErrorFrom(Function::GetGlobalRequired("ffi.ModuleLoadFromFile"), String(paths[1]));
  std::cout << error.message();
  TVM_FFI_ICHECK_EQ(ErrorFrom(first["throw_now"], "error").kind(), "PeerError");
}

}  // namespace

int main(int /*argc*/, char** argv) {
  return Run({{"array", [](char** paths) { ExchangeContainers("array", paths); }},
              {"list", [](char** paths) { ExchangeContainers("list", paths); }},
              {"map", [](char** paths) { ExchangeContainers("map", paths); }},
              {"dict", [](char** paths) { ExchangeContainers("dict", paths); }},
              {"big_ints", BothWays<BigIntKeys>},
              {"their_key_hooks", HookedKeys<0>},
              {"our_key_hooks", HookedKeys<1>},
              {"errors", BothWays<Errors>},
              {"modules", BothWays<Modules>},
              {"tensors", BothWays<Tensors>},
              {"classes", BothWays<Classes>},
              {"constructors", BothWays<GeneratedConstructor>},
              {"duplicate", Duplicate}},
             argv);
}
