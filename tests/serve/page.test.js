import assert from "node:assert/strict";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { COMPARISON, ROOT, SHOPS, TOKENS, home, model, payer, signal } from "./support.js";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
after(() => browser.close());

const PHONE = { width: 360, height: 740 };
const MARKUP = `<img src=x onerror="document.title='run'"></script><b>`;

/** Fails its test on a script's error, or on a request to anywhere else. */
async function open(t, url, viewport = { width: 1180, height: 720 }) {
  const page = await browser.newPage({ viewport });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || problems.push(request.url()));
  t.after(async () => (await page.close(), assert.deepEqual(problems, [])));
  await page.goto(url);
  return page;
}

async function say(page, text) {
  await page.waitForURL(/#./);
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}

async function tabTo(page, locator) {
  await locator.waitFor();
  for (let presses = 0; !(await locator.evaluate((element) => element === document.activeElement)); ++presses) {
    assert(presses < 40, "the keyboard does not reach it");
    await page.keyboard.press("Tab");
  }
}

const shoot = (page, name) => page.screenshot({ path: `${ROOT}build/screenshots/${name}.png`, fullPage: true });
const scrollsSideways = (page) =>
  page.evaluate(() => [document.documentElement, ...document.querySelectorAll("#messages")].some((one) => one.scrollWidth > one.clientWidth));

test("by keyboard alone: a token, a comparison, constraints, and forgetting", async (t) => {
  const folder = home(t);
  folder.run("memory", "add", "--user", "ann", "I hate leather");
  const { url } = await folder.serve(...SHOPS, "--tokens", "tokens.yaml");
  const page = await open(t, url);
  await page.getByLabel("Your token").waitFor();
  await page.keyboard.type(TOKENS.ann);
  await page.keyboard.press("Enter");
  await tabTo(page, page.getByLabel("Message"));
  await say(page, "Compare the Aurel AH-500 headphones, the Korvo K2 keyboard and the Aurel AH-900, under $200");
  await page.getByText("Budget: $200.00").waitFor();
  assert.equal(await page.locator(".cards li").count(), 4);
  assert.deepEqual(await page.locator("td:last-child").allTextContents(), ["$79.88", "$84.00", "$169.00", "$179.99"]);
  assert.deepEqual(await page.locator("#forks span:not(.soft)").allTextContents(), ["answered", "found", "found", "not found", "done"]);
  await shoot(page, "chat");
  await tabTo(page, page.getByRole("button", { name: /Forget: .*leather/ }));
  await page.keyboard.press("Enter");
  await page.locator("#memory li").waitFor({ state: "detached" });
  assert.match(folder.run("memory", "list", "--user", "ann").stdout, /^(?!.*leather)/s);

  await page.reload();
  await page.locator(".cards li").nth(3).waitFor();
  await tabTo(page, page.getByRole("link", { name: "Trace" }));
  const [viewer] = await Promise.all([page.waitForEvent("popup"), page.keyboard.press("Enter")]);
  await viewer.getByText("This trace replays exactly.").waitFor();
  assert.equal(await viewer.locator(".lane").count(), 5);
});

test("at a phone's width, markup stays text and only web addresses are links", async (t) => {
  const folder = home(t);
  // An import takes HTML's own tags out of a title, and leaves others.
  const title = `<svg onload="document.title=1"><x-y> ${"W".repeat(60)} Keyboard`;
  const offers = ["javascript:alert(1)", "https://shop.example/k2"].map((url, id) => ({ id, title, price: 9 + id, url }));
  const { url } = await folder.serve("--catalog", folder.write("shop.json", JSON.stringify(offers)));
  const page = await open(t, url, PHONE);
  await say(page, "I want a keyboard under $50");
  await page.locator(".cards li").nth(1).waitFor();
  assert.deepEqual(await page.locator("#messages a").evaluateAll((links) => links.map(({ href }) => href)), ["https://shop.example/k2"]);
  await page.getByText("Looking for: keyboard").waitFor();
  assert.equal(await page.locator(".cards a").textContent(), title);
  assert.equal(await page.locator("svg, x-y").count(), 0);
  assert(!(await scrollsSideways(page)));
  await shoot(page, "phone");
});

test("text streams in as text, goes on after a reload, and Escape stops it", async (t) => {
  const folder = home(t);
  const release = signal();
  const { flags } = await model(t, folder, async ({ content }, stream) => {
    stream(MARKUP);
    await (content === "Go." ? release : signal());
    return " See https://example.com/a, not javascript:alert(1).";
  });
  const page = await open(t, (await folder.serve(...flags)).url);
  await say(page, "Go.");
  await page.getByText(MARKUP).waitFor();
  await page.reload();
  await page.getByText(MARKUP).waitFor();
  release.fire();
  await page.getByRole("button", { name: "Send" }).waitFor();
  assert.deepEqual(await page.locator("#messages a").allTextContents(), ["https://example.com/a"]);
  assert.equal(await page.locator("img").count(), 0);
  await say(page, "Again.");
  await page.locator("[aria-busy]").getByText(MARKUP).waitFor();
  await page.keyboard.press("Escape");
  await page.getByText("No answer: the turn was cancelled").waitFor();
});

test("the page waits for a server that restarts during a turn", async (t) => {
  const folder = home(t);
  const { flags, requests } = await model(t, folder, (_, stream) => (requests.length > 1 ? "Back." : (stream("Hm"), signal())));
  const server = await folder.serve(...flags, "--set", "serve.drain_s=0");
  const page = await open(t, server.url);
  await say(page, "Go.");
  await page.getByText("Hm").waitFor();
  server.child.kill("SIGTERM");
  await server.ended;
  await folder.serve(...flags, "--port", new URL(server.url).port);
  await page.getByRole("button", { name: "Send" }).waitFor();
  assert.equal(await page.locator(".answer").textContent(), "Back.");
});

test("an exported trace of 1,000 executors can be stepped through, with its cache marked", async (t) => {
  const folder = home(t);
  const traces = /traces are in (.*)/.exec(folder.run("load", "--forks", "1000", "--turns", "1", "--delay-ms", "50", "--warmup", "0", "--keep-traces").stderr)[1];
  const [{ trace }] = JSON.parse(folder.run("trace", "list", "--data", `${traces}/..`, "--json").stdout).turns;
  const page = await open(t, `file://${folder.write("t.html", folder.run("trace", "export", trace, "--format", "html").stdout)}`);
  await tabTo(page, page.locator(".lanes"));
  assert((await page.locator(".lane").count()) < 40);
  await page.keyboard.press("ArrowRight");
  assert.match(await page.getByRole("status").textContent(), /Step 2 .* spawn × 1000/);
  await page.keyboard.press("ArrowRight");
  assert.match(await page.getByRole("status").textContent(), /1\/1\/0 takes executor_started from 1/);
  assert.match(await page.locator("details.cached summary").textContent(), /^cached · shared prefix/);
  await shoot(page, "viewer-wide");
  await tabTo(page, page.getByLabel("Step", { exact: true }));
  await page.keyboard.press("End");
  assert.match(await page.getByRole("status").textContent(), /merge_finished from 1\/1\/merge → .*end_turn/);
  await page.getByLabel("Critical path only").check();
  assert.equal(await page.locator(".lane.critical").count(), 3);
  assert.equal(await page.locator(".lane").count(), 3);
});

test("the viewer opens at the point of divergence, and a request's markup stays text", async (t) => {
  const folder = home(t);
  folder.run("ask", `${COMPARISON} ${MARKUP}`, ...SHOPS, "--session", "s");
  const exported = (name, trace) => `file://${folder.write(name, folder.run("trace", "export", trace, "--format", "html").stdout)}`;
  const page = await open(t, exported("s.html", "s"), PHONE);
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("Request 1.").waitFor();
  assert.match(await page.locator("details").last().textContent(), /img src=x/);
  assert.equal(await page.locator("img").count(), 0);
  assert(!(await scrollsSideways(page)));
  await shoot(page, "viewer-phone");

  // Its recorded fork width was changed, so that today's machines decide otherwise.
  const diverged = await open(t, exported("d.html", `${ROOT}tests/fixtures/diverged.jsonl`));
  const step = /diverges in step (\d+)/.exec(folder.run("replay", `${ROOT}tests/fixtures/diverged.jsonl`).stderr)[1];
  assert.match(await diverged.getByRole("status").textContent(), RegExp(`^Step ${step} `));
  assert.equal(await diverged.locator("line.divergence").count(), 1);
  await shoot(diverged, "viewer-diverged");
});

test("calls wait for their buttons, also after a reload, and hide nothing", async (t) => {
  const folder = home(t);
  const { flags, paid } = await payer(t, folder);
  const page = await open(t, (await folder.serve(...flags)).url, PHONE);
  await say(page, "rent ga\u202es");
  const calls = page.getByRole("group", { name: "Allow pay?" });
  await calls.nth(1).waitFor();
  await page.reload();
  assert.match(await calls.nth(1).getByLabel("Its arguments").inputValue(), /ga\\u202es/);
  assert(!(await scrollsSideways(page)));
  await shoot(page, "approval");
  await calls.nth(1).getByLabel("A reason").fill("Too dear.");
  await calls.nth(1).getByRole("button", { name: "Deny" }).click();
  await calls.getByLabel("Its arguments").fill("{");
  await calls.getByRole("button", { name: "Approve" }).click();
  await page.getByText("not valid JSON").waitFor();
  await calls.getByLabel("Its arguments").fill('{"what": "half"}');
  await calls.getByRole("button", { name: "Approve" }).click();
  await page.locator("#messages").getByText(/Told: .*Too dear/).waitFor();
  assert.deepEqual(paid(), ["half"]);
});
