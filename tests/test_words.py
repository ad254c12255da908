import pytest

from mce.text.words import name_parts, query_words, search_words, term, words_of


@pytest.mark.parametrize(
    "forms",
    ["retry retries retried", "commit committing committed", "deploy deployment", "db databases", "503 503s"],
)
def test_forms_of_a_word_are_one_term(forms):
    (only,) = set(map(term, forms.split()))
    assert only


def test_a_sentence_keeps_its_paths_whole_and_a_search_takes_them_apart():
    text = "**Don’t** edit `src/parseURL.py`."
    assert words_of(text) == ["don't", "edit", "src/parseurl.py"]
    assert search_words(text) == ["don", "t", "edit", "src", "parse", "url", "parseurl", "py"]


def test_names_are_split_in_any_script():
    assert name_parts("parseHTTPHeader_v2") == ["parse", "http", "header", "v", "2"]
    assert name_parts("listURLs") == ["list", "urls"]
    assert name_parts("größeÄndern") == ["grösseändern"]


def test_a_query_drops_common_words_unless_it_has_no_others():
    assert query_words("How do I deploy the 数据库?") == ["deploy", "数据", "据库"]
    assert query_words("to do") == ["to", "do"]
