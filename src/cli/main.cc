// The program that users run. Loading the libraries for archives and TLS would take longer than
// many queries do, so every command that needs them lives in quern-tools, which this program
// becomes.
#include <unistd.h>

#include <cstdio>
#include <filesystem>

int main(int /*argc*/, char** argv) {
  const auto tools =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("quern-tools");
  execv(tools.c_str(), argv);
  std::perror(tools.c_str());
  return 1;
}
