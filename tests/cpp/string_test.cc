// String and Bytes.
#include <unordered_set>

#include "support.h"

namespace ferrule_test {
namespace {

TEST(String, KeepsContentsOfEveryLengthAndEndsInNul) {
  std::string text;
  for (int size = 0; size < 300; text += static_cast<char>(size++ * 37)) {
    for (const String& string : {String(text), String(std::string(text))}) {
      ASSERT_EQ(std::string(string), text);
      ASSERT_EQ(string.c_str()[size], '\0');
      ASSERT_EQ(AnyHash()(string), AnyHash()(String(text.data(), text.size())));
    }
    const Bytes bytes{std::string(text)};
    ASSERT_EQ(std::string(Any(bytes).cast<Bytes>()), text);
  }
}

TEST(String, CopiesShareLongContents) {
  String first = "text that is not short";
  const String second = first;
  EXPECT_EQ(first.data(), second.data());
  const String third = std::move(first);
  EXPECT_EQ(third, second);
  EXPECT_STREQ(first.c_str(), "");  // NOLINT(bugprone-use-after-move)
}

TEST(String, ComparesAndJoinsWithEveryKindOfText) {
  const String b = "b";
  EXPECT_TRUE(b == "b" && "b" == b && b == std::string("b") && std::string("c") != b);
  EXPECT_TRUE("a" < b && b < String("ba") && b <= "b" && b >= "b" && String("\xff") > b);
  EXPECT_NE(String("a\0b", 3), "a");
  EXPECT_EQ("a" + b + std::string("c") + b, "abcb");
  EXPECT_LT(b.compare(TVMFFIByteArray{"c", 1}), 0);
  EXPECT_EQ((std::unordered_set<String>{b, "b", "c"}.size()), 2U);
}

TEST(String, Searches) {
  const String text = "one,,three";
  EXPECT_EQ(text.find(",", 4), 4U);
  EXPECT_EQ(text.find(String("four")), String::npos);
  EXPECT_EQ(text.substr(5, 2), "th");
  EXPECT_TRUE(text.starts_with("one") && text.ends_with(std::string_view("three")));
  EXPECT_FALSE(String("e").ends_with(text));
  EXPECT_EQ(text.Split(','), (std::vector<std::string_view>{"one", "", "three"}));
  EXPECT_THROW(text.at(10), std::out_of_range);
  EXPECT_THROW(text.substr(11), std::out_of_range);
}

TEST(String, Escapes) {
  const String text = "a\"/\\\n\x01\x7f\xc3\xa9";
  EXPECT_EQ(EscapeStringJSON(text), "\"a\\\"\\/\\\\\\n\\u0001\\u007f\xc3\xa9\"");
  EXPECT_EQ(EscapedStringPy(text), "\"a\\\"/\\\\\\n\\x01\\x7f\xc3\xa9\"");
}

}  // namespace
}  // namespace ferrule_test
