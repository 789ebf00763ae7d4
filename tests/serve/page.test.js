import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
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

/** Says it, and waits for the answer. */
async function ask(page, text) {
  const answers = page.locator("#messages > .answer:not([aria-busy])");
  const before = await answers.count();
  await page.getByLabel("Message", { exact: true }).fill(text);
  await page.keyboard.press("Enter");
  await answers.nth(before).waitFor();
  return answers.nth(before);
}

async function newChat(page) {
  await page.getByRole("button", { name: "New chat" }).click();
  await page.locator(".welcome").waitFor();
}

async function signIn(page, token) {
  await page.getByLabel("Your token").fill(token);
  await page.keyboard.press("Enter");
}

const untilIdle = (page) => page.locator("#working").waitFor({ state: "hidden" });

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

test("by keyboard alone: a token, a comparison by product, and forgetting", async (t) => {
  const folder = home(t);
  folder.run("memory", "add", "--user", "ann", "I hate leather");
  const { url } = await folder.serve(...SHOPS, "--tokens", "tokens.yaml");
  const page = await open(t, url, { width: 1280, height: 760 });
  await signIn(page, TOKENS.ann);
  await tabTo(page, page.getByLabel("Message", { exact: true }));
  await say(page, "Compare the Aurel AH-500 headphones, the Korvo K2 keyboard and the Aurel AH-900, under $200");
  await page.locator("#constraints").getByText("$200.00").waitFor();
  const products = await page.locator(".product").evaluateAll((all) =>
    all.map((one) => [".saving", ".cheapest .price", ".offer:not(.cheapest) .price"].map((part) => one.querySelector(part).textContent)),
  );
  assert.deepEqual(products, [["You save $10.99", "$169.00", "$179.99"], ["You save $4.12", "$79.88", "$84.00"]]);
  assert.deepEqual(await page.locator("#forks .status").allTextContents(), ["answered", "found", "found", "not found", "done"]);
  await shoot(page, "chat");
  await tabTo(page, page.getByRole("button", { name: /Forget: .*leather/ }));
  await page.keyboard.press("Enter");
  await page.locator("#memory li").getByText("leather").waitFor({ state: "detached" });
  assert.match(folder.run("memory", "list", "--user", "ann").stdout, /^(?!.*leather)/s);

  await page.reload();
  await page.locator(".offer").nth(3).waitFor();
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
  await page.locator(".offer").nth(1).waitFor();
  assert.deepEqual(await page.locator("#messages a").evaluateAll((links) => links.map(({ href }) => href)), ["https://shop.example/k2"]);
  assert.equal(await page.locator(".offer a").textContent(), title);
  assert.equal(await page.locator("svg, x-y").count(), 0);
  assert(!(await scrollsSideways(page)));
  await shoot(page, "phone");
  await page.getByRole("button", { name: "Details" }).click();
  await page.locator("#constraints").getByText("keyboard").waitFor();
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
  await untilIdle(page);
  assert.deepEqual(await page.locator("#messages a").allTextContents(), ["https://example.com/a"]);
  assert.equal(await page.locator("img").count(), 0);
  await say(page, "Again.");
  await page.locator("[aria-busy]").getByText(MARKUP).waitFor();
  await page.keyboard.press("Escape");
  await page.locator("#messages").getByText("Stopped.").waitFor();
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
  await untilIdle(page);
  assert.equal(await page.locator(".answer").textContent(), "Back.");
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

test("the empty page says what the agent is for, and each of the shop's examples gets an answer", async (t) => {
  const folder = home(t);
  const page = await open(t, (await folder.serve(...SHOPS)).url);
  await page.getByText("I search amazon and walmart").waitFor();
  await shoot(page, "welcome");
  const examples = await page.locator(".welcome button").allTextContents();
  assert.equal(examples.length, 4);
  for (const example of examples.slice(0, 3)) {
    await page.getByRole("button", { name: example }).dblclick();
    await page.locator(".offer").first().waitFor();
    assert.deepEqual(await page.locator(".said").allTextContents(), [example]);
    await page.getByRole("link", { name: "Trace" }).waitFor();
    await newChat(page);
  }

  const { flags } = await model(t, folder, ({ content }) => `You said: ${content}`);
  const welcome = { name: "Desk", purpose: MARKUP, examples: ["Where is my order?"] };
  folder.write("agent.yaml", JSON.stringify({ ...JSON.parse(readFileSync(flags[1])), welcome }));
  const desk = await open(t, (await folder.serve(...flags, "--data", "desk")).url);
  await desk.getByText(MARKUP).waitFor();
  assert.equal(await desk.title(), "Desk");
  await desk.getByRole("button", { name: "Where is my order?" }).click();
  await desk.getByText("You said: Where is my order?").waitFor();
  assert(await desk.getByText("Remembered").isHidden());
});

test("earlier chats are listed by topic, and one that has ended goes on where it was", async (t) => {
  const server = await home(t).serve(...SHOPS);
  for (let older = 0; older < 40; ++older) await server.post(`/v1/sessions/old${older}/turns`, { text: `thank you, number ${older}` });
  const page = await open(t, server.url);
  await ask(page, "hi");
  await ask(page, COMPARISON);
  await page.getByRole("link", { name: COMPARISON }).waitFor();
  await newChat(page);
  await ask(page, "I want a water bottle");
  await page.getByRole("link", { name: "I want a water bottle" }).waitFor();
  assert.deepEqual((await page.locator("#chats a").allTextContents()).slice(0, 2), ["I want a water bottle", COMPARISON]);
  await page.getByRole("button", { name: "Older chats" }).click();
  await page.getByRole("link", { name: "thank you, number 0" }).waitFor();

  await page.getByRole("link", { name: COMPARISON }).click();
  await page.locator(".said").getByText(COMPARISON).waitFor();
  assert.equal((await server.get(`/v1/sessions/${new URL(page.url()).hash.slice(1)}`)).body.status, "ended");
  assert.deepEqual(await (await ask(page, "the second one")).locator(".price").allTextContents(), ["$179.99"]);
  await page.reload();
  await page.locator(".said").nth(2).waitFor();
  assert.deepEqual(await page.locator(".said").allTextContents(), ["hi", COMPARISON, "the second one"]);
});

test("Markdown becomes elements, and nothing in it runs or loads", async (t) => {
  const folder = home(t);
  const text = [
    "## Two **good** ones",
    "1. *First*, `a<b`\n   - inner ~~old~~\n\n3. [Shop](https://shop.example/a_(b))",
    "| Name | Price |\n|---|--:|\n| **A** | $5 |",
    `> quoted\n\n\`\`\`html\n${MARKUP}\n\`\`\``,
    `10*20*30 snake_case_name \\*plain\\* [bad](javascript:alert(1)) ![pic](https://pictures.example/x.png) ${MARKUP}`,
    `${">".repeat(5000)} deep\n\n${"*a [ `".repeat(3000)}`,
  ].join("\n\n");
  const page = await open(t, (await folder.serve(...(await model(t, folder, () => text)).flags)).url, PHONE);
  const answer = await ask(page, "Go.");
  const texts = (selector) => answer.locator(selector).allTextContents();
  assert.deepEqual(await texts("h3 strong, ol em, ol code, ol ul s, td strong, td.right"), ["good", "First", "a<b", "old", "A", "$5"]);
  assert.deepEqual(await answer.locator("ol > li").evaluateAll((items) => items.map(({ value }) => value)), [1, 3]);
  assert.deepEqual(await texts("pre"), [MARKUP]);
  assert.deepEqual(await answer.locator("a").evaluateAll((links) => links.map(({ href }) => href)), ["https://shop.example/a_(b)", "https://pictures.example/x.png"]);
  await answer.getByText(`10*20*30 snake_case_name *plain* bad pic (pictures.example) ${MARKUP}`).waitFor();
  assert.equal(await page.locator("#messages :is(img, b, script)").count(), 0);
  assert(!(await scrollsSideways(page)));
});

test("on a phone, the start of a long answer stays in view", async (t) => {
  const page = await open(t, (await home(t).serve(...SHOPS)).url, { width: 360, height: 520 });
  await ask(page, COMPARISON);
  await ask(page, "Compare the Aurel AH-500 headphones and the Korvo K2 keyboard");
  for (const isReloaded of [false, true]) {
    if (isReloaded) await page.reload();
    const words = await page.locator(".prose").nth(1).boundingBox();
    const frame = await page.locator("#messages").boundingBox();
    const lastCard = await page.locator(".offer").last().boundingBox();
    assert(words.y >= frame.y && words.y + words.height <= frame.y + frame.height);
    assert(lastCard.y > frame.y + frame.height, "the answer is not long enough to tell");
  }
});

test("a double click sends once, and a slow turn looks unlike a server that is silent", async (t) => {
  const folder = home(t);
  const release = signal();
  const { flags, requests } = await model(t, folder, () => release.then(() => "Done."));
  const server = await folder.serve(...flags);
  const page = await open(t, server.url);
  await page.getByLabel("Message", { exact: true }).fill("Go.");
  await page.getByRole("button", { name: "Send" }).dblclick({ delay: 40 });
  await page.getByRole("status").getByText("Thinking…").waitFor();
  await shoot(page, "working");
  server.child.kill("SIGSTOP");
  await page.getByRole("status").getByText("The server cannot be reached").waitFor();
  server.child.kill("SIGCONT");
  release.fire();
  await page.getByText("Done.").waitFor();
  assert.equal(requests.length, 1);
});

test("a message that is stopped while the server is down never runs", async (t) => {
  const folder = home(t);
  const { flags, requests } = await model(t, folder, ({ content }) => `Heard ${content}`);
  const server = await folder.serve(...flags);
  const page = await open(t, server.url);
  await page.locator(".welcome").waitFor();
  server.child.kill("SIGKILL");
  await server.ended;
  await say(page, "one");
  await page.getByRole("status").getByText("The server cannot be reached").waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  await page.locator("#messages").getByText("Stopping…").waitFor();
  await folder.serve(...flags, "--port", new URL(server.url).port);
  await page.locator("#messages").getByText("Stopped.").waitFor();
  await (await ask(page, "two")).getByText("Heard two").waitFor();
  assert.deepEqual(requests.map(({ messages }) => messages.slice(1).map(({ content }) => content)), [["two"]]);
});

test("a stop outlasts the page, and is sent only for its own user", async (t) => {
  const folder = home(t);
  const { flags } = await model(t, folder, (_, stream) => (stream("Hm"), signal()));
  const server = await folder.serve(...flags, "--tokens", "tokens.yaml");
  const page = await open(t, server.url);
  const kept = () => page.evaluate(() => localStorage.length);
  await signIn(page, TOKENS.ann);
  await say(page, "Go.");
  await page.getByText("Hm").waitFor();
  await page.getByRole("link", { name: "Trace" }).waitFor();
  const address = page.url();
  server.child.kill("SIGKILL");
  await server.ended;
  await page.keyboard.press("Escape");
  await page.getByText("Stopping…").waitFor();
  await page.evaluate(() => sessionStorage.clear());
  await page.goto("about:blank");

  const restarted = await folder.serve(...flags, "--tokens", "tokens.yaml", "--port", new URL(server.url).port);
  const openTurns = async () => (await restarted.get("/v1/turns", { token: TOKENS.ann })).body.turns.length;
  await page.goto(server.url);
  await signIn(page, TOKENS.bob);
  await page.getByText("Your chats will be listed here.").waitFor();
  assert.deepEqual([await kept(), await openTurns()], [1, 1]);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Your token").waitFor();
  await page.goto("about:blank");
  await page.goto(address);
  await signIn(page, TOKENS.ann);
  await page.locator("#messages").getByText("Stopped.").waitFor();
  assert.deepEqual([await kept(), await openTurns()], [0, 0]);
});

test("with a silent server, opening a chat and sending both show, and what is stopped gets no answer", async (t) => {
  const folder = home(t);
  const { flags } = await model(t, folder, ({ content }) => (content === "in the new" ? signal() : `Heard ${content}`));
  const server = await folder.serve(...flags);
  const page = await open(t, server.url);
  const input = page.getByLabel("Message", { exact: true });
  const status = page.getByRole("status");
  await ask(page, "one");
  await page.getByRole("link", { name: "Trace" }).waitFor();
  server.child.kill("SIGSTOP");
  await newChat(page);
  await say(page, "in the new");
  await status.getByText("Sending…").waitFor();
  await page.keyboard.press("Escape");
  await page.getByText("Stopping…").waitFor();

  await page.getByRole("link", { name: "one" }).click();
  await status.getByText("The server cannot be reached").waitFor();
  assert(await page.getByRole("button", { name: "Stop" }).isHidden());
  await input.fill("in the old");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Stop" }).click();
  assert.equal(await input.inputValue(), "in the old");
  await input.fill("two");
  await page.keyboard.press("Enter");
  server.child.kill("SIGCONT");
  await page.getByText("Heard two").waitFor();
  assert.deepEqual(await page.locator(".said").allTextContents(), ["one", "two"]);
  await untilIdle(page);
  assert.deepEqual((await server.get("/v1/turns")).body.turns, []);
});

test("a bare address keeps the brackets that it opens", async (t) => {
  const folder = home(t);
  const text = "https://example.org/Foo_(bar) (see https://example.org/a_(b_(c))). (Or https://example.org/d.) https://example.org/e_(f), too";
  const page = await open(t, (await folder.serve(...(await model(t, folder, () => text)).flags)).url);
  const answer = await ask(page, "Go.");
  const paths = await answer.locator("a").evaluateAll((links) => links.map(({ pathname }) => pathname));
  assert.deepEqual(paths, ["/Foo_(bar)", "/a_(b_(c))", "/d", "/e_(f)"]);
  assert.equal(await answer.textContent(), text);
});

test("after Forget everything, nothing said in the open chat applies, and that chat keeps its own", async (t) => {
  const server = await home(t).serve(...SHOPS);
  const page = await open(t, server.url);
  await ask(page, "I hate plastic");
  await page.locator("#constraints").getByText("plastic").waitFor();
  await page.getByRole("button", { name: "Forget everything" }).click();
  await page.getByRole("button", { name: "Erase", exact: true }).click();
  await page.getByText("Nothing yet.").waitFor();
  assert(await page.getByText("For this chat").isHidden());
  await ask(page, "I want a water bottle under $40");
  await page.locator("#constraints").getByText("$40.00").waitFor();
  assert.doesNotMatch(await page.locator("#details-panel").textContent(), /plastic/);
  await page.getByRole("link", { name: "I hate plastic" }).click();
  await page.locator("#constraints").getByText("plastic").waitFor();
  assert(await page.getByText("part of this chat, not of my memory").isVisible());
});

test("errors are in the shopper's words, and no message is lost to one", async (t) => {
  const folder = home(t);
  const { flags, requests } = await model(t, folder, () => (requests.length === 1 ? new Error("max_tokens is 4096") : "Fine."));
  const page = await open(t, (await folder.serve(...flags, "--set", "limits.request_bytes=100", "--set", "serve.body_bytes=1000")).url);
  const input = page.getByLabel("Message", { exact: true });
  for (const long of ["a".repeat(200), "b".repeat(2000)]) {
    await input.fill(long);
    await Promise.all([page.waitForResponse(/turns$/), page.keyboard.press("Enter")]);
    await page.getByRole("alert").getByText("That message is too long.").waitFor();
    assert.equal(await input.inputValue(), long);
    assert.equal(await page.locator(".said").count(), 0);
  }
  await ask(page, "Go.");
  assert.doesNotMatch(await page.locator("body").innerText(), /max_tokens|4096|HTTP|bytes/);
  await page.getByRole("button", { name: "Try again" }).click();
  await page.getByText("Fine.").waitFor();
});

test("the constraints name a minimum price and a shop, and follow a Forget", async (t) => {
  const page = await open(t, (await home(t).serve(...SHOPS, "--set", "memory.idle_s=0.01")).url);
  const lines = () => page.locator("#constraints > *").allTextContents();
  await ask(page, "I have always hated plastic. I want a water bottle between $10 and $40 at walmart");
  await page.locator("#constraints").getByText("plastic").waitFor();
  const others = ["Looking for", "water bottle", "Budget", "$40.00", "Minimum price", "$10.00", "Shop", "walmart"];
  assert.deepEqual(await lines(), [...others, "Never", "plastic"]);
  await page.getByText("Applies from your next chat", { exact: true }).waitFor();
  await page.getByRole("button", { name: "Forget: Dislikes plastic" }).click();
  await page.locator("#constraints").getByText("plastic").waitFor({ state: "detached" });
  assert.deepEqual(await lines(), others);
});

test("all that is remembered is shown, and can be erased in parts or as a whole", async (t) => {
  const folder = home(t);
  const settings = ["--user", "local", "--set", "memory.layer_batch=2"];
  for (const [session, text] of ["a keyboard under $90", "a keyboard under $80", "I hate wool. Find a backpack"].entries()) {
    folder.run("ask", text, ...SHOPS, ...settings, "--session", `s${session}`);
    folder.run("session", "end", `s${session}`, ...settings.slice(2));
  }
  const server = await folder.serve(...SHOPS);
  const page = await open(t, server.url, { width: 1180, height: 900 });
  const stored = async () => (await server.get("/v1/user")).body;
  const group = (name) => page.locator("#memory details").filter({ has: page.locator("summary", { hasText: name }) });
  await page.getByText("Applies now").waitFor();
  for (const name of ["Profile", "Themes", "Topics", "Searches"]) await group(name).locator("summary").click();
  await shoot(page, "memory");
  await group("Profile").getByRole("button", { name: /price sensitivity: 60 of 100/ }).click();
  await group("Profile").waitFor({ state: "detached" });
  await group("Topics").getByRole("button", { name: /keyboard/ }).first().click();
  await group("Themes").waitFor({ state: "detached" });
  const { profile, themes, topics } = await stored();
  assert.deepEqual([profile, themes, topics.length], [{}, [], 2]);

  await page.getByRole("button", { name: "Forget everything" }).click();
  await page.getByRole("button", { name: "Keep" }).click();
  assert.equal((await stored()).preferences.length, 1);
  await page.getByRole("button", { name: "Forget everything" }).click();
  await page.getByRole("button", { name: "Erase", exact: true }).click();
  await page.getByText("Nothing but the words below.").waitFor();
  assert.deepEqual([(await stored()).forgotten, await page.locator("#forgotten bdi").textContent()], [["wool"], "wool"]);
  assert.doesNotMatch(JSON.stringify({ ...(await stored()), forgotten: [] }), /keyboard|backpack|wool/);
  assert.equal(await page.locator("#chats a").count(), 3);
  await page.getByRole("button", { name: "Erase memory and chats" }).click();
  await page.getByRole("button", { name: "Erase", exact: true }).click();
  await page.getByText("Your chats will be listed here.").waitFor();
  await page.getByText("Nothing yet.").waitFor();
});

test("the page says who is signed in, and nothing of one user's is left for the next", async (t) => {
  const server = await home(t).serve(...SHOPS, "--tokens", "tokens.yaml");
  const page = await open(t, server.url);
  const isClearFor = async (user) => {
    await page.locator("#account").getByText(user, { exact: true }).waitFor();
    await page.getByText("Your chats will be listed here.").waitFor();
    assert.doesNotMatch(await page.content(), /AH-900|secret/);
    assert.equal(await page.getByLabel("Message", { exact: true }).inputValue(), "");
  };
  await signIn(page, "a-wrong-token");
  await page.getByText("That token is not valid.").waitFor();
  await shoot(page, "sign-in");
  await signIn(page, TOKENS.ann);
  await isClearFor("ann");
  await ask(page, COMPARISON);
  await page.getByRole("link", { name: COMPARISON }).waitFor();

  // Her token runs out while a message of hers is on its way.
  await page.evaluate(() => sessionStorage.setItem("token", "one-that-was-withdrawn"));
  await say(page, "my secret");
  await signIn(page, TOKENS.bob);
  await isClearFor("bob");
  assert.deepEqual((await server.get("/v1/sessions", { token: TOKENS.bob })).body.sessions, []);
  const [otherTab] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void window.open("."))]);
  await otherTab.locator("#account").getByText("bob").waitFor();
  await page.getByRole("button", { name: "Sign out" }).click();
  await otherTab.getByLabel("Your token").waitFor();
  await page.getByLabel("Your token").waitFor();
  assert.doesNotMatch(await page.content(), /bob/);
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});
