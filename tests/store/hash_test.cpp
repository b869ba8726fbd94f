#include "store/hash.hpp"

#include <catch2/catch.hpp>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "store/files.hpp"

namespace matchbench {
namespace {

struct ScratchFolder {
  std::string path = std::filesystem::temp_directory_path() / "matchbench-XXXXXX";

  ScratchFolder() { REQUIRE(::mkdtemp(path.data()) != nullptr); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  Hash hash_of(const std::string& name, const std::string& content) const {
    write_atomically(path + '/' + name, {content}, FileUse::cache);
    return hash_path(path + '/' + name);
  }
};

TEST_CASE("the hash of nothing is XXH3's published value") {
  CHECK(hash_bytes("").hex() == "99aa06d3014798d86001c324468d497f");
}

TEST_CASE("a large file's hash depends on its length and on the bytes at its chunks' edges") {
  constexpr std::size_t chunk = hash_chunk;
  const ScratchFolder folder;
  const std::string zeros(40 * chunk + 5, '\0');
  std::set<Hash> hashes{folder.hash_of("a", zeros), folder.hash_of("b", zeros)};
  REQUIRE(hashes.size() == 1);
  CHECK(hashes.insert(folder.hash_of("a", zeros + '\0')).second);
  for (const std::size_t at : {std::size_t{0}, chunk - 1, chunk, 20 * chunk, zeros.size() - 1}) {
    std::string changed = zeros;
    changed[at] = 1;
    CHECK(hashes.insert(folder.hash_of("a", changed)).second);
  }
}

TEST_CASE("a file hashed as it is read, in any order, has the hash of its path") {
  std::string content(5 * hash_chunk + 7, 'a');
  for (std::size_t at = 0; at < content.size(); at += 1000) content[at] = static_cast<char>(at / 1000);
  FileHash hash(content);
  hash.touch(std::string_view(content).substr(3 * hash_chunk - 1, hash_chunk));
  hash.touch("elsewhere");
  CHECK(hash.finish() == ScratchFolder().hash_of("a", content));
}

TEST_CASE("a folder's hash covers names and contents at any depth, but not its own place") {
  const ScratchFolder first;
  const ScratchFolder second;
  for (const auto* folder : {&first, &second}) std::filesystem::create_directory(folder->path + "/deep");
  first.hash_of("a", "1");
  first.hash_of("deep/b", "2");
  second.hash_of("deep/b", "2");
  second.hash_of("a", "1");
  REQUIRE(hash_path(first.path) == hash_path(second.path + '/'));
  SECTION("a content") { second.hash_of("deep/b", "3"); }
  SECTION("a name") { std::filesystem::rename(second.path + "/a", second.path + "/c"); }
  CHECK(hash_path(first.path) != hash_path(second.path));
}

TEST_CASE("a key tells its parts' boundaries apart") {
  CHECK(Key().add("ab").add("c").hash() != Key().add("a").add("bc").hash());
}

}  // namespace
}  // namespace matchbench
