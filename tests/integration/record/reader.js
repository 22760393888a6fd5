// Reads a record of 10,001 trials as a person would: `node reader.js FILE`.
const assert = require('node:assert/strict');
const { execSync } = require('node:child_process');
const { chromium } = require('playwright-core');

const address = `file://${process.argv[2]}`;
const executablePath = execSync('command -v chromium').toString().trim();
const troubles = [];

async function open(browser, hash, options) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(120_000);
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('console', (message) => troubles.push(message.text()));
  page.on('request', (request) => request.url().startsWith('file:') || troubles.push(request.url()));
  await page.goto(address + hash);
  return page;
}

const unfolded = (page) => page.evaluate(() => document.querySelectorAll('details[open]').length);
const focused = (page) => page.evaluate(() => document.activeElement.textContent);
const shown = (page, selector) =>
  page.evaluate((selector) => [...document.querySelectorAll(selector)].filter((own) => own.checkVisibility()).length, selector);

async function byKeyboard(browser) {
  const page = await open(browser, '');
  assert.equal(await unfolded(page), 0);
  assert.equal(await shown(page, '.document'), 101);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.waitForFunction(() => document.activeElement.matches('summary'));
  assert.match(await focused(page), /^Failed File/);
  assert.equal(await unfolded(page), 2);
  await page.keyboard.press('Space');
  assert.equal(await unfolded(page), 1);
  await page.keyboard.press('Tab');
  assert.match(await focused(page), /^Aisle 0 /);

  await page.focus('input');
  await page.keyboard.insertText('THING64 uat/31.md');
  assert.equal(await page.textContent('output'), '1 trial matches.');
  assert.equal(await shown(page, '.trial'), 1);
  // A link to a trial that the search hides still leads to it.
  await page.evaluate(() => document.querySelector('header a').click());
  assert.equal(await shown(page, '.document'), 101);
  await page.evaluate(() => document.querySelector('button.open').click());
  assert.equal(await page.textContent('output'), '10000 trials match.');
  assert.equal(await shown(page, '.document.failing'), 0);
  await page.close();
}

async function byLinkOnAPhone(browser) {
  const phone = { viewport: { width: 360, height: 640 }, isMobile: true };
  const page = await open(browser, '#uat::77::shelf_77_holds_thing42_neatly', phone);
  await page.waitForFunction(() => document.activeElement.matches('summary'));
  assert.match(await focused(page), /Shelf 77 holds thing42 neatly/);
  await page.waitForFunction(() => {
    const { top, bottom } = document.activeElement.getBoundingClientRect();
    return top > -1 && bottom <= innerHeight;
  });
  await page.evaluate(() => document.querySelector('header a').click());
  await page.waitForFunction(() => document.activeElement.textContent.startsWith('Failed'));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await page.close();
}

(async () => {
  const browser = await chromium.launch({ executablePath });
  try {
    await byKeyboard(browser);
    await byLinkOnAPhone(browser);
    assert.deepEqual(troubles, []);
  } finally {
    await browser.close();
  }
})();
