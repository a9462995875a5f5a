"""Pages, folders, offsets and globs."""

import fnmatch

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mountproof.fakes.batch.storage.globs import matcher

seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def fill(api, names):
    bucket = api.fake.world.buckets["work"]
    bucket.objects.clear()
    for name in names:
        bucket.put(name, bucket.store.spool.save([]), {})


def pages(api, **query):
    token = None
    while token != "":
        page = api.list(pageToken=token, **query).json()
        yield [item["name"] for item in page.get("items", ())], page.get("prefixes", [])
        token = page.get("nextPageToken", "")


@seeded
@given(
    names=st.sets(st.text("aé/-", min_size=1, max_size=4), max_size=12),
    prefix=st.text("a/", max_size=2),
    delimiter=st.sampled_from(["", "/", "/-"]),
    trailing=st.booleans(),
    size=st.integers(1, 4),
)
def test_pages_hold_each_name_once_and_in_order(api, names, prefix, delimiter, trailing, size):
    fill(api, names)
    items, folders = [], set()
    for name in sorted(names, key=str.encode):
        if name.startswith(prefix):
            head, mark, tail = name[len(prefix) :].partition(delimiter or "\0")
            folders |= {prefix + head + mark} if mark else set()
            items += [name] if not mark or (trailing and not tail) else []
    query = {"prefix": prefix, "delimiter": delimiter, "includeTrailingDelimiter": trailing}
    found = list(pages(api, maxResults=size, **query))
    assert [name for page, _ in found for name in page] == items
    assert [name for _, page in found for name in page] == sorted(folders)
    assert all(len(page) + len(prefixes) <= size for page, prefixes in found)


def test_a_page_holds_a_thousand_at_most(api):
    fill(api, map(str, range(1001)))
    for query in ({}, {"maxResults": 5000}):
        assert [len(items) for items, _ in pages(api, **query)] == [1000, 1]


def test_deleting_while_paging_skips_nothing(api):
    fill(api, "abcde")
    for items, _ in pages(api, maxResults=2):
        for name in items:
            api.object("DELETE", name)
    assert api.list().json() == {"kind": "storage#objects"}


def test_the_start_offset_is_included_and_the_end_is_not(api):
    fill(api, "abcd")
    assert api.names(startOffset="b", endOffset="d") == ["b", "c"]


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("*.txt", "a.txt b.txt"),
        ("**.txt", "a.txt b.txt d/a.txt d/e/a.txt"),
        ("**/a.txt", "a.txt d/a.txt d/e/a.txt"),
        ("d/**/a.txt", "d/a.txt d/e/a.txt"),
        ("d/*", "d/a.txt"),
        ("d?a.txt", ""),
        ("[!a].???", "b.txt"),
        ("[a-b].t*", "a.txt b.txt"),
        ("{b,d/{e/,}a}.txt", "b.txt d/a.txt d/e/a.txt"),
        (r"\*", "*"),
    ],
)
def test_a_glob_filters(api, glob, expected):
    fill(api, ["*", "a.txt", "a.log", "b.txt", "d/a.txt", "d/e/a.txt"])
    assert [
        name for page, _ in pages(api, matchGlob=glob, maxResults=1) for name in page
    ] == expected.split()


@settings(seeded, max_examples=300)
@given(st.lists(st.sampled_from(["a", "b", "*", "?", "[ab]", "[!a]"])), st.text("abc", max_size=6))
def test_without_folders_a_glob_means_what_the_shells_does(tokens, name):
    assert matcher("".join(tokens))(name) == fnmatch.fnmatchcase(name, "".join(tokens))


def test_a_glob_with_many_stars_ends():
    assert not matcher("*a" * 100 + "b")("a" * 1000)


@pytest.mark.parametrize(
    "query",
    [
        {"matchGlob": "{a"},
        {"matchGlob": "[a"},
        {"matchGlob": "[z-a]"},
        {"matchGlob": "{" * 500},
        {"matchGlob": "a" * 1025},
        {"matchGlob": "*", "delimiter": "-"},
        {"pageToken": "!"},
        {"maxResults": -1},
    ],
)
def test_a_bad_query_is_refused(api, query):
    assert api.list(**query).status_code == 400
