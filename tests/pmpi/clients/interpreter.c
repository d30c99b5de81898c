// Loads a module privately, as an interpreter does, and runs its main.
#include <dlfcn.h>

int main(int argc, char** argv) {
  void* const module = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : 0;
  return module != 0 ? ((int (*)(void))dlsym(module, "main"))() : 2;
}
