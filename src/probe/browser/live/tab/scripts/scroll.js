// Scrolls as far as a person could.

// A script can scroll a page that a dialog has locked, and a person cannot.
function isLocked() {
  const root = getComputedStyle(document.documentElement).overflowY;
  const overflow =
    root === 'visible' && document.body ? getComputedStyle(document.body).overflowY : root;
  return overflow === 'hidden' || overflow === 'clip';
}

own.scrollTo = (index) => {
  const element = elementAt(index);
  const before = scrollY;
  element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  if (scrollY === before || !isLocked()) return;
  scrollTo({ top: before, behavior: 'instant' });
  if (!isInView(element)) throw 'it is outside the window, and the page cannot be scrolled';
};

const scrolls = (element) =>
  element.scrollHeight > element.clientHeight + 1 &&
  /auto|scroll/.test(getComputedStyle(element).overflowY);

// The largest part of an element that scrolls by itself.
function largestScroller(holder) {
  const size = (element) => element.clientHeight * element.clientWidth;
  const all = own.elements.filter(
    (element) => element && scrolls(element) && lineage(element).includes(holder),
  );
  return all.sort((one, other) => size(other) - size(one))[0];
}

function pageScroller() {
  const page = document.scrollingElement;
  const isLong = page.scrollHeight > page.clientHeight;
  const scroller = isLong && !isLocked() ? page : largestScroller(document.documentElement);
  if (isLong && !scroller) throw 'the page cannot be scrolled';
  return scroller ?? page;
}

own.scroll = (index, reach) => {
  const element = index === null ? null : elementAt(index);
  const near = element && (largestScroller(element) ?? lineage(element).find(scrolls));
  const scroller = near ?? pageScroller();
  const { scrollHeight, clientHeight } = scroller;
  const by = { Top: -scrollHeight, Up: -clientHeight, Down: clientHeight, Bottom: scrollHeight };
  scroller.scrollBy({ top: by[reach], behavior: 'instant' });
};

// Has the browser load what it would only once a person scrolled near. The page stays where it is,
// and its markup as it was.
own.load = (index) => {
  const element = elementAt(index);
  const written = element.getAttribute('loading');
  element.loading = 'eager';
  element.setAttribute('loading', written);
};
