// What this process may use, which in a container is less than the machine has.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace fanjoin {

// `root` is where /proc and /sys are found.
int UsableCores(const std::filesystem::path& root = "/");
uint64_t UsableMemory(const std::filesystem::path& root = "/");

// The most memory that this process has had resident.
uint64_t PeakMemory();

std::string HostName();

// Empty if it is not set.
std::string Environment(const std::string& variable);

// fanjoin's folder under the one that an XDG variable names, or else under `usual` in the home.
std::filesystem::path UserFolder(const char* variable, const char* usual);

}  // namespace fanjoin
