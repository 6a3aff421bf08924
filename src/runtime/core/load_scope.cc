#include "runtime/core/load_scope.h"

namespace ferrule {
namespace {
thread_local LoadScope* current_scope = nullptr;
}

LoadScope::LoadScope(std::function<void(std::string_view)> on_failure)
    : on_failure_(std::move(on_failure)), outer_(std::exchange(current_scope, this)) {}

LoadScope::~LoadScope() {
  current_scope = outer_;
  if (!failed_) return;
  for (const std::string& name : added_functions) Function::RemoveGlobal(name);
}

LoadScope* LoadScope::Current() { return current_scope; }

bool LoadScope::Report(std::string_view message) {
  if (current_scope == nullptr) return false;
  if (!std::exchange(current_scope->failed_, true)) current_scope->on_failure_(message);
  return true;
}

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineGlobal("ffi.ReportLoadFailure",
               [](const std::string& message) { return LoadScope::Report(message); });
}

}  // namespace ferrule
