import json
import shutil
from itertools import combinations

import numpy as np
import pytest

import hyperwords as hw
from hyperwords.analysis import wordmap
from hyperwords.analysis.figures.canvas import COLOURS, drawn
from tests.reference import parties
from tests.reference.extras import OFFLINE, needs
from tests.reference.parties import read_sheet, svg_texts, unit

pytestmark = needs("matplotlib", "sklearn")

ODD = ["</script>", "<img/src=x/onerror=alert(1)>", "<!--", "{{data}}", "__proto__", "$x^$"]


@pytest.fixture(scope="module")
def odd_map():
    words = ODD + [f"{word}_with_a_long_name" for word in parties.WORDS[len(ODD) :]]
    return wordmap(hw.WordVectors.of(words, parties.matrix(), range(4800, 0, -100)), function_words=True, clusters=4)


def test_clusters_are_the_topics_and_the_share_of_neighbours_kept_is_true(odd_map):
    assert len({(at // 12, each.cluster) for at, each in enumerate(odd_map.words)}) == 4
    vectors, places, k = (
        unit(parties.matrix()),
        np.array([(each.x, each.y) for each in odd_map.words]),
        odd_map.compared,
    )
    true = np.argsort(-vectors @ vectors.T)[:, 1 : k + 1]
    drawn = np.argsort(np.linalg.norm(places[:, None] - places, axis=2))[:, 1 : k + 1]
    assert odd_map.kept == pytest.approx(np.mean([len({*a} & {*b}) / k for a, b in zip(true, drawn, strict=True)]))
    assert odd_map.kept > 0.7


def test_no_label_covers_another(odd_map, tmp_path):
    boxes = []

    def draw(figure):
        odd_map.draw(figure)
        boxes.extend(label.get_window_extent() for label in figure.axes[0].texts)

    (tmp_path / "m.svg").write_bytes(drawn(draw, "svg"))
    assert len(boxes) == 48 and not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert set(svg_texts(tmp_path / "m.svg")) > set(ODD)


@pytest.mark.usefixtures("files")
def test_the_command_maps_the_words_around_a_list(cli):
    result = cli("wordmap", "--around", "3", "v.txt", "m.html", "war0,zzz,peace0", "-o", "m.csv")
    assert "The map keeps" in result.out and "'zzz'" in result.err
    assert sorted(row["word"][:3] for row in read_sheet("m.csv")) == ["pea"] * 4 + ["war"] * 4
    lines = cli("wordmap", "--json", "v.txt", "m.html", "war0,war1,peace0").out.splitlines()
    assert [json.loads(line)["word"] for line in lines] == ["war0", "war1", "peace0"]
    assert "--around" in cli("wordmap", "v.txt", "m.html", "war0,zzz,peace0", code=1).error
    assert ".pdf or .html" in cli("wordmap", "v.txt", "m.gif", code=2).error


def test_by_default_the_words_that_go_with_every_topic_are_left_out():
    random = np.random.default_rng(0)
    topics = np.repeat(np.eye(10), 20, axis=0)  # The first, and most frequent, are the function words.
    words = [f"{'of' if at < 20 else 'topic'}{at}" for at in range(200)]
    words[25] = "1848"
    vectors = hw.WordVectors.of(words, topics + random.normal(0, 0.1, topics.shape), range(2000, 0, -10))
    found = wordmap(vectors, top=10)
    assert [each.word for each in found.words] == [f"topic{at}" for at in range(20, 31) if at != 25]
    assert "Numbers, and very common words such as “of0” and “of1”" in found.choice
    assert wordmap(vectors, top=10, function_words=True).words[0].word == "of0"

    commonest = "the of and to government in a that we be is it's our by for which as this didn't shall"
    words[:20] = commonest.split()
    english = wordmap(hw.WordVectors.of(words, vectors.matrix, vectors.counts), top=3)
    assert [each.word for each in english.words] == ["government", "topic20", "topic21"]


def test_a_words_own_forms_are_no_neighbours(vectors, monkeypatch):
    nearest, second = (word for word, _ in vectors.most_similar("war0", topn=2))
    monkeypatch.setattr(hw.WordVectors, "forms", lambda _, words: [[nearest] * (word == "war0") for word in words])
    first, *others = wordmap(vectors, "war0", around=3).words
    assert first.forms == [nearest] and first.neighbours[0] == others[0].word == second
    assert nearest not in first.neighbours and len(first.neighbours) == 10


def test_a_map_around_a_word_has_one_form_of_each_neighbour(vectors, monkeypatch):
    nearest = [word for word, _ in vectors.most_similar("war0", topn=4)]
    common, rare = sorted(nearest[:2], key=vectors.words.index)
    forms = {common: [rare], rare: [common]}
    monkeypatch.setattr(hw.WordVectors, "forms", lambda _, words: [forms.get(word, []) for word in words])
    assert [each.word for each in wordmap(vectors, "war0", around=3).words] == ["war0", common, *nearest[2:]]


def contrast_with_white(colour):
    channels = np.array(colour) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return 1.05 / (linear @ [0.2126, 0.7152, 0.0722] + 0.05)


def test_every_colour_can_be_read():
    assert min(contrast_with_white(list(bytes.fromhex(colour[1:]))) for colour in COLOURS) >= 4.5


@needs("playwright", program="chromium")
class TestInABrowser:
    RARE = ("making", "king", "café", "new_york")

    @pytest.fixture(scope="class", params=[380, 1280], ids=["phone", "laptop"])
    @classmethod
    def opened(cls, tmp_path_factory, request):
        """A page with the 45 commonest of 48 words on the map."""
        from playwright.sync_api import sync_playwright

        words = [*ODD, *parties.WORDS[len(ODD) : -len(cls.RARE)], *cls.RARE]
        vectors = hw.WordVectors.of(words, parties.matrix(), range(4800, 0, -100))
        file = wordmap(vectors, top=45, function_words=True).save(tmp_path_factory.mktemp("map") / "m.html")
        requests, complaints = [], []
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
            page = browser.new_page(viewport={"width": request.param, "height": 700}, has_touch=True, offline=True)
            page.on("request", lambda each: requests.append(each.url.partition("#")[0]))
            for event in ("console", "pageerror", "dialog"):
                page.on(event, lambda each: complaints.append(each))
            page.goto(file.as_uri())
            yield page
            browser.close()
        assert set(requests) == {file.as_uri()} and complaints == []

    @pytest.fixture
    def page(self, opened):
        opened.fill("#search", "")
        opened.click("#whole")
        return opened

    def boxes(self, page, selector):
        found = page.eval_on_selector_all(selector, "all => all.map(each => each.getBoundingClientRect().toJSON())")
        return np.array([[box[side] for side in ("left", "top", "right", "bottom")] for box in found if box["width"]])

    def test_a_search_finds_the_word_that_was_typed_or_says_why_not(self, page):
        for typed, word in {"King": "king", "cafe": "café", "New York": "new_york", "</SCRIPT>": "</script>"}.items():
            page.fill("#search", typed)
            assert page.inner_text("#word") == word and page.locator("#neighbours li").count() == 10
            assert ("not on the map" in page.inner_text("#facts")) == (word in self.RARE)
        assert "Seen 4,800 times" in page.inner_text("#facts") and page.locator(".chosen text").is_visible()
        pairs = combinations(self.boxes(page, "#map text"), 2)
        assert all((a[:2] >= b[2:]).any() or (b[:2] >= a[2:]).any() for a, b in pairs)
        fill = page.locator(".far text").first.evaluate("each => getComputedStyle(each).fill")
        assert contrast_with_white(json.loads(f"[{fill[4:-1]}]")) >= 4.5

        page.locator("#panel").evaluate("each => { each.style.height = '90px'; each.scrollTop = 500 }")
        assert self.boxes(page, "#word")[0, 1] == pytest.approx(self.boxes(page, "#panel")[0, 1], abs=1)
        page.locator("#panel").evaluate("each => { each.style.height = '' }")
        page.fill("#search", "mak")
        assert "“mak” has no vector" in page.inner_text("#reason") and page.inner_text("#matches") == "making"
        page.fill("#search", "King making")
        assert "is several words" in page.inner_text("#reason") and page.locator("#matches li").count() == 2
        assert page.locator("img").count() == 0

    def test_keys_move_the_map_and_zooming_and_reloading_keep_the_word(self, page):
        page.fill("#search", "war9")
        page.keyboard.press("Enter")
        before = self.boxes(page, ".chosen circle")
        page.keyboard.press("ArrowLeft")
        assert (self.boxes(page, ".chosen circle") - before)[0, :2] == pytest.approx((60, 0), abs=1)
        page.keyboard.press("+")
        page.mouse.move(20, 200)
        page.mouse.wheel(0, -1200)
        page.wait_for_function("() => location.hash.match(/zoom=3\\d\\./)")
        (place,), (frame,) = self.boxes(page, ".chosen circle"), self.boxes(page, "#map")
        assert (frame[:2] < place[:2]).all() and (place[2:] < frame[2:]).all()
        page.reload()
        assert page.inner_text("#word") == "war9"
        assert self.boxes(page, ".chosen circle")[0] == pytest.approx(place, abs=3)

    def test_a_finger_drags_and_taps_and_two_pinch(self, page):
        session = page.context.new_cdp_session(page)

        def gesture(*steps):
            for kind, places in zip(("touchStart", "touchMove", "touchEnd"), (*steps, []), strict=True):
                points = [{"x": x, "y": 300, "id": at} for at, x in enumerate(places)]
                session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            page.evaluate("() => new Promise(requestAnimationFrame)")
            return self.boxes(page, "#map circle")[:, 0]

        label = page.locator(".labelled text").last
        label.tap()
        start = self.boxes(page, "#map circle")[:, 0]
        assert gesture([150], [190]) - start == pytest.approx(40, abs=1)
        assert np.ptp(gesture([150, 210], [120, 240])) == pytest.approx(2 * np.ptp(start), rel=0.02)
        assert page.inner_text("#word") == ODD[0]
