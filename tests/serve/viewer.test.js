import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";

import { chromium } from "playwright-core";

import { ROOT, TOKENS, home, signal } from "./support.js";
import { demandFor, dispatch, never, weatherAgent } from "./weather.js";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
after(() => browser.close());

const WIDE = { width: 1440, height: 900 };
const PHONE = { width: 360, height: 740 };
const MARKUP = `<img src=x onerror="document.title='run'"></script><b>`;
const set = (...settings) => settings.flatMap((setting) => ["--set", setting]);

/** Fails its test on a script's error, on what the page's policy refuses, or on a request to anywhere else. */
async function open(t, url, viewport = WIDE) {
  const page = await browser.newPage({ viewport });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /Content Security/.test(message.text()) && problems.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || problems.push(request.url()));
  t.after(async () => (await page.close(), assert.deepEqual(problems, [])));
  await page.goto(url);
  return page;
}

const view = async (t, folder, ...place) => open(t, (await folder.start("trace", "view", ...place)).url);
const exported = (folder, trace) => `file://${folder.write("trace.html", folder.run("trace", "export", trace, "--format", "html").stdout)}`;
const lane = (page, label) => page.locator(".lane").filter({ has: page.locator(".label", { hasText: label }) });
const labels = (page) => page.locator(".lane .label").allTextContents();
const said = (page) => page.getByRole("status").textContent();
const details = (page) => page.getByRole("complementary");
const rowsIn = async (page, name) => (await page.getByRole("region", { name }).getByRole("listitem").allInnerTexts()).map((text) => text.replace(/\s+/g, " ").replace(/ \W /, " "));
const figure = (page, name) => page.locator(".figures div", { hasText: name }).first().locator("dd").textContent();
const listed = (page) => page.locator("td.run a").allTextContents();

/** Light and dark, wide and on a phone, where nothing may stick out. */
async function shoot(page, name) {
  for (const [size, viewport] of Object.entries({ phone: PHONE, wide: WIDE })) {
    await page.setViewportSize(viewport);
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} scrolls sideways`);
    for (const colorScheme of process.env.TINE_ALL_SCREENSHOTS ? ["dark", "light"] : [size === "phone" ? "dark" : "light"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${ROOT}build/screenshots/viewer-${name}-${size}-${colorScheme}.png`, fullPage: true });
    }
  }
}

test("a retry, a time-out, a step limit and a tool's error each show, with their causes", async (t) => {
  const folder = home(t);
  const agent = await weatherAgent(t, folder, ({ place, call, results }) => {
    if (place === "Oslo" && call <= 3) return { status: [500, 503, 502][call - 1], message: `storm ${call}` };
    if (place === "Lima") return call === 1 ? { status: 500, message: "fog" } : never();
    if (place === "Cairo") return { tool: "forecast", with: { place, day: results } };
  });
  await agent.start("ask", "Weather: Rome, Oslo, Lima, Cairo, Atlantis, Tolstoy", "--session", "s", ...set("http.retries=3", "limits.executor_timeout_s=3", "limits.executor_steps=3"));

  const shown = folder.run("trace", "show", "s").stdout;
  assert.match(shown, /request \d+, 4 attempts,.* first token [\d.]+ ms.*\n.*attempt 1 failed: HTTP 500.*storm 1\n.*attempt 2 failed: HTTP 503.*\n.*attempt 3 failed: HTTP 502/);
  assert.match(shown, /given up: no result within 3 s\n.*attempt 1 failed: HTTP 500.*fog\n.*error \(timed_out\): no result within 3 s/);
  assert.match(shown, /error \(limit\): no result within 3 steps/);
  const [{ agents, summary }] = JSON.parse(folder.run("trace", "show", "s", "--json").stdout).turns;
  assert.deepEqual(summary.outcomes, { found: 4, failed: 1, timed_out: 1 });
  assert.deepEqual(agents[2].calls[0].retried.map(({ error }) => error.message.slice(-7)), ["storm 1", "storm 2", "storm 3"]);
  assert.equal(folder.run("replay", "s").status, 0);

  const page = await view(t, folder, "s");
  await page.getByText("This trace replays exactly.").waitFor();
  assert.match(await page.locator(".sentence").textContent(), /^Of [\d.]+ s, the turn waited [\d.]+ s for a model call that was given up/);
  assert.deepEqual(await labels(page), ["Main agent", "Rome", "Oslo", "Lima", "Cairo", "Atlantis", "Tolstoy"]);
  assert.deepEqual(await page.locator(".lane .outcome").allTextContents(), ["partial", "found", "found", "timed out", "failed", "found", "found"]);
  assert.deepEqual(await page.locator(".why").allTextContents(), ["no result within 3 s", "no result within 3 steps"]);
  assert((await rowsIn(page, "What went wrong")).includes("1 tool forecast: no station reports from there"));

  await lane(page, "Oslo").locator(".label").click();
  await page.keyboard.press("ArrowRight");
  assert.match(await said(page), /Oslo: It gets its demand\. It asks the model\.$/);
  await page.keyboard.press("ArrowRight");
  assert.match(await said(page), /Oslo: The model replies after .* and 4 attempts\. This executor calls the tool forecast\.$/);
  const attempts = await details(page).getByRole("list", { name: "Attempts" }).getByRole("listitem").allTextContents();
  assert.deepEqual(attempts.map((text) => /storm \d|Answered/.exec(text)[0]), ["storm 1", "storm 2", "storm 3", "Answered"]);
  assert.match(await details(page).locator(".call").first().innerText(), /Queue wait\s+[\d.]+ ms\s+First token\s+[\d.]+ m?s/);
  assert.match(await details(page).locator("details.cached").first().textContent(), /^cached · shared prefix/);
  await shoot(page, "retries");

  const linked = await open(t, page.url());
  await linked.getByRole("list", { name: "Attempts" }).waitFor();
  assert.equal(await said(linked), await said(page));

  await page.keyboard.press("End");
  assert.match(await said(page), /Oslo: .* reports that it has a result\.$/);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("End");
  assert.match(await said(page), /Lima: Its time is up\. It reports that it has timed out \(no result within 3 s\)\.$/);
  await page.keyboard.press("Home");
  assert.match(await details(page).getByRole("list", { name: "Attempts" }).textContent(), /fog.*Given up/);

  const bar = lane(page, "Tolstoy").locator(".span.tool");
  assert((await bar.boundingBox()).width >= 8);
  await bar.click();
  assert.doesNotMatch(await details(page).locator(".long pre").textContent(), /The end/);
  await details(page).getByRole("button", { name: /Show all 6,0\d\d characters/ }).click();
  assert.match(await details(page).locator(".long pre").textContent(), /The end/);
  await bar.dblclick();
  assert((await bar.boundingBox()).width > 100);
  await page.waitForURL(/zoom=\d+-\d+/);
  await page.keyboard.press("0");
  await page.waitForURL((url) => !url.hash.includes("zoom"));
  const ruler = await page.locator(".axis .track").boundingBox();
  await page.mouse.move(ruler.x + 10, ruler.y + 9);
  await page.mouse.down();
  await page.mouse.move(ruler.x + ruler.width / 5, ruler.y + 9);
  await page.mouse.up();
  await page.waitForURL(/zoom=0-\d+/);
  assert.equal(await lane(page, "Oslo").locator(".phase.pause").count(), 3);
});

const turnOf = (folder, session) => JSON.parse(folder.run("trace", "show", session, "--json").stdout).turns[0];
const demandsFor = (folder, ...places) => ["--demands", folder.write("demands.jsonl", places.map((place) => JSON.stringify({ task: demandFor(place) })).join("\n"))];

test("a turn that times out behind a rate limit blames the queue, also while it runs", async (t) => {
  const folder = home(t);
  const arrived = signal();
  const agent = await weatherAgent(t, folder, () => void arrived.fire());
  const ask = (session, seconds) => agent.start("ask", "Mild?", ...demandsFor(folder, "Rome", "Oslo", "Lima"), "--session", session, ...set("admission.requests_per_minute=1", `limits.turn_timeout_s=${seconds}`));
  ask("running", 600);
  await arrived;
  const page = await view(t, folder, "running");
  await page.getByText(/so far, the turn has waited [\d.]+ m?s for admission to the model/).waitFor();

  await ask("late", 2);
  const { summary, agents } = turnOf(folder, "late");
  assert.match(summary.waited_for, /the turn waited [\d.]+ s for admission to the model/);
  assert(!summary.critical_path.some(({ waits_for }) => waits_for === "unanswered"));
  const [unsent] = agents.at(3).calls;
  assert.equal(unsent.attempts, 0);
  assert(unsent.queued_ms > 0);
  assert.match(folder.run("trace", "show", "late").stdout, /request 3, not sent, queued [\d.]+ m?s +given up/);
  assert.equal(folder.run("replay", "late").status, 0);
  const late = await view(t, folder, "late");
  await lane(late, "Lima").locator(".span").click();
  await details(late).getByText("It was never sent.").waitFor();
  assert.deepEqual([await figure(late, "Model calls"), await figure(late, "Retries")], ["1", "0"]);
});

test("a call that is given up counts the attempts that went out, and no other", async (t) => {
  const folder = home(t);
  const agent = await weatherAgent(t, folder, ({ place }) => (place === "Oslo" ? { status: 500, message: "storm" } : place && never()));
  await agent.start("ask", "Mild?", ...demandsFor(folder, "Oslo", "Lima"), "--session", "s", ...set("http.retry_delay_s=30", "limits.executor_timeout_s=2"));
  const [, oslo, lima] = turnOf(folder, "s").agents.map(({ calls }) => calls[0]);
  assert.deepEqual([oslo.attempts, oslo.retried.length, lima.attempts], [1, 1, 1]);

  const page = await view(t, folder, "s");
  await lane(page, "Oslo").locator(".span").click();
  const phases = (place) => Promise.all(["pause", "unanswered"].map((kind) => lane(page, place).locator(`.phase.${kind}`).count()));
  assert.deepEqual([await phases("Oslo"), await phases("Lima")], [[1, 0], [0, 1]]);
  assert.match(await details(page).locator(".call").textContent(), /storm.*It was given up before another attempt/);
  assert.deepEqual([await figure(page, "Model calls"), await figure(page, "Retries")], ["3", "0"]);
});

test("the sentence names a straggler, and no cause or label is hidden", async (t) => {
  const folder = home(t);
  const causes = ["ice", "fog", "hail", "snow"];
  const agent = await weatherAgent(t, folder, ({ place = "", call }) => {
    const number = Number(place.at(-1));
    if (number < 8) return { status: number < 4 ? 400 : 402, message: causes[number % 4] };
    if (number === 8 && call === 1) return { status: 500, message: "storm" };
    if (number === 9 && call === 2) return delay(2000);
  });
  await agent.start("ask", "Mild?", ...demandsFor(folder, ...Array.from({ length: 10 }, (_, number) => `district ${number}`)), "--session", "s");
  const page = await view(t, folder, "s");
  assert.match(await page.locator(".sentence").textContent(), /for 3 model calls \([\d.]+ s of that for request \d+ in “district 9”\)/);
  const list = page.getByRole("region", { name: "What went wrong" }).getByRole("list");
  assert.equal(await list.getByRole("listitem").count(), 9);
  assert(await list.evaluate((element) => element.scrollHeight <= element.clientHeight));
  await shoot(page, "straggler");
  await page.setViewportSize(PHONE);
  await page.getByLabel("Search lanes").fill("district 8");
  await lane(page, "district 8").locator(".retries").waitFor();
  await page.waitForFunction(() => [...document.querySelectorAll(".lane .label")].every((label) => label.scrollWidth <= label.clientWidth));
});

test("the list has a job that is kept beside its output while that lasts, and counts nested failures", async (t) => {
  const folder = home(t);
  const data = ["--data", join(folder.path, "data")];
  const agent = await weatherAgent(t, folder, ({ place = "", results }) => {
    if (place === "Norway" && results === 0) return dispatch(["Oslo", "Bergen"]);
    if (place === "Oslo" || place.startsWith("bad")) return { status: 400, message: `no ${place}` };
  });
  const rows = (...places) => folder.write("rows.csv", ["task", ...places.map(demandFor)].join("\n"));
  await agent.start("ask", "Weather: Norway", ...data, ...set("limits.depth=2"));
  await agent.start("map", rows("Norway"), "--out", "kept.jsonl", ...data, ...set("limits.depth=2"));
  await agent.start("map", rows(..."abcdefghij".split("").map((letter) => `bad ${letter}`)), "--out", "gone.jsonl", ...data);
  const runsAt = async (url) => (await (await fetch(new URL("/v1/runs?order=failures", url))).json()).runs.filter(({ kind }) => kind !== "curator").map(({ text, parts, failed }) => [text, parts, failed]);
  const all = [["gone.jsonl", 10, 10], ["Weather: Norway", 3, 1], ["kept.jsonl", 1, 0]];
  const { url } = await folder.start("trace", "view", data[1]);
  assert.deepEqual(await runsAt(url), all);
  assert.deepEqual(await runsAt((await folder.start("trace", "view", ".")).url), all);

  const page = await open(t, url);
  await page.getByRole("link", { name: "Job gone.jsonl" }).click();
  await page.getByText("and 2 more causes").waitFor();
  await page.locator("td.run a").first().click();
  await page.locator(".lane").nth(1).waitFor();
  rmSync(join(folder.path, "gone.jsonl.job"), { recursive: true });
  assert.deepEqual(await runsAt(url), all.slice(1));
});

test("98 failures among 1,000 executors are counted by cause, and one click away", async (t) => {
  const folder = home(t);
  const agent = await weatherAgent(t, folder, ({ place = "" }) => {
    const number = Number(place.slice(5));
    if (number % 10 === 3 && number < 900) return { status: 400, message: `request req_${number} was refused by the filter` };
    if (number % 10 === 7 && number < 80) return { status: 404, message: "the model has gone" };
  });
  const demands = Array.from({ length: 1000 }, (_, number) => JSON.stringify({ task: demandFor(`town ${number}`) })).join("\n");
  await agent.start("ask", "Where is it mild?", "--demands", folder.write("towns.jsonl", demands), "--session", "s", ...set("limits.demands=1000", "limits.fork_width=20", "context.window_tokens=0"));

  const page = await view(t, folder, "s");
  await page.locator(".lane").first().waitFor();
  assert.deepEqual(await rowsIn(page, "1,000 executors"), ["902 found", "98 failed"]);
  const causes = await rowsIn(page, "What went wrong");
  assert.equal(causes.length, 2);
  assert.match(causes[0], /^90 such as HTTP 400.*refused by the filter$/);
  assert.match(causes[1], /^8 HTTP 404.*the model has gone/);
  assert.equal((await rowsIn(page, "Slowest")).length, 5);
  assert.equal(await figure(page, "Cost"), "3.07");
  assert.equal(await figure(page, "From the cache"), "80%");
  assert.match(await page.locator(".sentence").textContent(), /the turn waited [\d.]+ m?s for a place in a fork that runs 20 executors at once/);
  assert((await page.locator(".lane").count()) < 50);
  await shoot(page, "1000");

  await page.setViewportSize({ width: 1360, height: 850 });
  await lane(page, /^town 0$/).locator(".label").click();
  for (const number of [3, 7, 13, 17, 23, 27, 33]) {
    await page.keyboard.press("n");
    // In one go, since a scroll draws the rows anew.
    const [label, top, bottom] = await page.evaluate(() => {
      const row = document.querySelector(".lane[aria-selected=true]");
      return [row.querySelector(".label").textContent, row.getBoundingClientRect().top, row.getBoundingClientRect().bottom];
    });
    assert.equal(label, `town ${number}`);
    assert(top >= 0 && bottom < 851, `${label} is off the screen`);
  }

  await page.getByRole("button", { name: /the model has gone/ }).click();
  assert.deepEqual(await labels(page), ["Main agent", ...[7, 17, 27, 37, 47, 57, 67, 77].map((number) => `town ${number}`)]);
  await page.getByRole("button", { name: "98 failed" }).click();
  await page.getByText("98 of 1,001 lanes").waitFor();
  await page.reload();
  await page.getByText("98 of 1,001 lanes").waitFor();
  await shoot(page, "failures");
  await page.getByLabel("Show").selectOption("critical");
  assert.equal(await page.locator(".lane").count(), 2);
  assert.equal(await page.locator(".lane .phase.place").count(), 1);
  await page.getByLabel("Show").selectOption("");
  await page.getByLabel("Order").selectOption("slowest");
  assert((await rowsIn(page, "Slowest"))[0].endsWith(` ${(await labels(page))[1]}`));
  await page.locator("h1").click();
  await page.keyboard.type("/town 893 ");
  assert.deepEqual(await labels(page), ["Main agent", "town 893"]);
  await page.keyboard.press("Enter");
  assert.match(await details(page).textContent(), /req_893 was refused/);
});

test("nested forks, a join and a twin are drawn as what they are", async (t) => {
  const folder = home(t);
  const regions = { Norway: ["Oslo", "Bergen"], Peru: ["Lima", "Cusco"] };
  const nested = await weatherAgent(t, folder, ({ place, results }) => (regions[place] && results === 0 ? dispatch(regions[place]) : undefined));
  await nested.start("ask", "Weather: Norway, Peru", "--session", "nested", ...set("limits.depth=2"));
  const stalls = ({ place, call }) => (place === "Lima" && call === 1 ? never() : undefined);
  await (await weatherAgent(t, folder, stalls, { fork: { hedge: true } })).start("ask", "Weather: Rome, Oslo, Lima, Cairo, Quito", "--session", "twin");
  const race = await weatherAgent(t, folder, stalls, { fork: { join: { first: 1 } } });
  await race.start("ask", "Weather: Lima, Rome, Oslo, Cairo", "--session", "race", ...set("limits.fork_width=2"));

  const page = await view(t, folder);
  const visit = async (session) => (await page.goto(page.url().replace(/#.*|$/, `#${session}`)), page.locator("nav").getByText(session).waitFor());
  await visit("nested");
  const tree = () => page.getByRole("treeitem").evaluateAll((rows) => rows.map((row) => `${row.ariaLevel} ${row.querySelector(".label").textContent}`));
  assert.deepEqual(await tree(), ["1 Main agent", "2 Fork of 2", "2 Norway", "3 Fork of 2", "3 Oslo", "3 Bergen", "2 Peru", "3 Fork of 2", "3 Lima", "3 Cusco"]);
  await shoot(page, "nested");
  await page.locator(".fork").nth(1).click();
  assert.deepEqual((await tree()).slice(3, 5), ["3 Fork of 2", "2 Peru"]);

  await visit("twin");
  assert.deepEqual(await lane(page, "Lima").locator(".outcome").allTextContents(), ["replaced", "found"]);
  assert.equal(await lane(page, "Lima").locator(".tag").textContent(), "twin");
  assert.equal(await lane(page, "Lima").and(page.locator(".critical")).count(), 2);
  assert.match(await page.locator(".join").textContent(), /waits for all · 1 twin/);
  await shoot(page, "twin");

  await visit("race");
  assert.match(await page.locator(".join").textContent(), /takes the first good result · 2 at once · 2 never started: the fork has what it needs/);
  assert.deepEqual(await rowsIn(page, "4 executors"), ["1 found", "1 set aside", "2 never started"]);
  assert.deepEqual(await page.locator(".critical .label").allTextContents(), ["Main agent", "Rome"]);
  await shoot(page, "join");
});

test("a running turn is drawn as running and updates, and one whose process died as interrupted", async (t) => {
  const folder = home(t);
  const [arrived, release] = [signal(), signal()];
  const agent = await weatherAgent(t, folder, ({ place, call }) => {
    if (place === "Oslo" && call === 1) return { status: 503, message: "busy" };
    if (place === "Oslo") return (arrived.fire(), release);
    if (place === "Lima") return never();
  });
  const asking = agent.start("ask", "Weather: Rome, Oslo, Lima", ...set("limits.fork_width=1"));
  await arrived;
  const page = await view(t, folder);
  await page.locator("td.status", { hasText: "running" }).waitFor();
  await page.getByRole("link", { name: "Weather: Rome" }).click();
  await lane(page, "Oslo").locator(".span.open").click();
  assert.deepEqual(await rowsIn(page, "3 executors"), ["1 running", "1 queued", "1 found"]);
  assert.match(await page.locator(".sentence").textContent(), /so far, the turn has waited/);
  assert.match(await details(page).getByRole("list", { name: "Attempts" }).textContent(), /busy.*No reply so far/);
  await shoot(page, "running");
  release.fire();
  await lane(page, "Lima").getByText("running").waitFor();
  assert.match(await details(page).getByRole("list", { name: "Attempts" }).textContent(), /busy.*Answered/);
  asking.child.kill("SIGKILL");
  await page.getByText("no process is writing it").waitFor();
  assert.deepEqual(await page.locator(".lane .outcome").allTextContents(), ["interrupted", "found", "found", "interrupted"]);
});

test("a server's turn is followed while it waits for approval and goes on", async (t) => {
  const folder = home(t);
  const [arrived, release] = [signal(), signal()];
  const hold = ({ place, results }) => (place && results === 1 ? (arrived.fire(), release) : undefined);
  const agent = await weatherAgent(t, folder, hold, { tools: { forecast: { approval: true } } });
  const server = await folder.serve(...agent.flags, "--defer-approvals");
  const { pending } = (await server.post("/v1/sessions/s/turns", { text: "Weather: Rome" })).body;
  const page = await open(t, `${server.url}/viewer#s`);
  await lane(page, "Rome").getByText("needs approval").waitFor();
  const deciding = server.post("/v1/sessions/s/approvals", { decisions: [{ call: pending[0].id, approved: true }] });
  await arrived;
  await lane(page, "Rome").getByText("running").waitFor();
  release.fire();
  await deciding;
  await page.getByText("This trace replays exactly.").waitFor();
  await lane(page, "Rome").locator(".label").click();
  await details(page).getByText(/Approval of forecast is given, after .* calls the tool forecast/).waitFor();
  await shoot(page, "approved");
  await server.post("/v1/sessions/s/turns", { text: "Hello" });
  await page.getByLabel("Turn", { exact: true }).selectOption("2");
  await page.getByRole("heading", { name: "Hello" }).waitFor();
});

test("the list has runs, jobs and load runs, is searched and sorted, and changes no file", async (t) => {
  const folder = home(t);
  const agent = await weatherAgent(t, folder, ({ place }) => (place?.endsWith("7") ? { status: 400, message: "no such town" } : undefined));
  const rows = folder.write("towns.csv", ["id,task", ...Array.from({ length: 30 }, (_, number) => `r-${number},${demandFor(`town ${number}`)}`)].join("\n"));
  const data = ["--data", join(folder.path, "data")];
  await agent.start("ask", "Weather: Rome, Oslo", ...data);
  await agent.start("ask", `Zürich ${MARKUP}`, "--user", "ann", ...data);
  await agent.start("map", rows, "--name", "all towns", "--out", "all.jsonl", "--key", "id", ...data);
  await agent.start("map", rows, "--out", "data/tried.jsonl", "--trial", "5", ...data);
  folder.run("load", "--forks", "2", "--turns", "60", "--concurrency", "10", "--delay-ms", "1", "--warmup", "0", "--keep-traces", ...data);
  const files = () => readdirSync(data[1], { recursive: true }).map((name) => `${name} ${statSync(join(data[1], name)).mtimeMs}`);
  const before = files();

  const { url } = await folder.start("trace", "view", data[1]);
  const page = await open(t, url);
  await page.getByRole("status").getByText(/^\d runs$/).waitFor();
  const texts = async () => (await listed(page)).filter((text) => !text.includes("curator")).map((text) => text.replace(/load-\w+/, "L"));
  assert.deepEqual(await texts(), ["Load run L", "Job tried.jsonl", "Job all towns", `Zürich ${MARKUP}`, "Weather: Rome, Oslo"]);
  const row = async (text) => (await page.getByRole("row", { name: text }).innerText()).replace(/\s+/g, " ");
  assert.match(await row("Job all towns"), /30 rows · 3 failed . done .* 0\.0918/);
  assert.match(await row("Job tried"), /5 of 30 rows . stopped/);
  assert.match(await row("Load run"), /60 turns . done/);
  assert.match(await row("Weather: Rome"), /2 demands . answered .* [\d.]+ m?s 0\.0118/);
  assert.equal(await page.locator("img").count(), 0);
  await shoot(page, "list");

  await page.getByLabel("Order").selectOption("dearest");
  await page.locator("tbody tr:first-child", { hasText: "Job all towns" }).waitFor();
  await page.getByLabel("Search runs").fill("ZÜRICH ann");
  await page.getByText("1 run", { exact: true }).waitFor();
  await page.getByLabel("Search runs").fill("r-17 such town");
  await page.locator("a[href$='find=r-17+such+town']").click();
  await page.getByText("1 of 9 lanes").waitFor();
  assert.equal(await lane(page, "r-17").locator(".outcome").textContent(), "failed");
  await page.getByRole("link", { name: "Job", exact: true }).click();
  await page.getByRole("heading", { name: "Job all towns" }).waitFor();
  assert.equal(await figure(page, "Rows done"), "30 of 30");
  assert.deepEqual(await rowsIn(page, "What went wrong"), ["3 HTTP 400: no such town"]);
  await shoot(page, "job");

  await page.getByRole("link", { name: "Runs" }).click();
  await page.getByRole("link", { name: "Load run" }).click();
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("51 to 60 of 60").waitFor();
  await page.locator("td.run a").last().click();
  await page.locator(".lane").nth(2).waitFor();

  const origin = new URL(url).origin;
  assert.match(origin, /^http:\/\/127\.0\.0\.1:/);
  cpSync(join(ROOT, "tests/fixtures/diverged.jsonl"), join(folder.path, "outside.jsonl"));
  for (const id of ["../outside.jsonl", join(folder.path, "outside.jsonl"), "tine.db", "tried.jsonl"])
    assert.equal((await fetch(`${origin}/v1/runs/${encodeURIComponent(id)}`)).status, 404, id);
  assert.equal((await fetch(`${origin}/v1/runs`, { method: "DELETE" })).status, 405);
  assert.match((await (await fetch(`${origin}/v1/runs?order=best`)).json()).error.message, /order must be one of/);
  assert.equal(await new Promise((resolve) => get(`${origin}/v1/runs`, { headers: { Host: "other.example" } }, (reply) => resolve(reply.resume().statusCode))), 403);
  assert.deepEqual(files(), before);

  await (await view(t, folder, "data/tried.jsonl")).getByRole("heading", { name: "Job tried.jsonl" }).waitFor();
  assert.match(folder.run("trace", "view", "towns.csv").stderr, /towns.csv is not a Tine trace/);
  assert.match(folder.run("trace", "view", "nothing").stderr, /no folder, trace file or session nothing/);
});

test("on a server each user has their own runs, ended ones too, and compares two of them", async (t) => {
  const folder = home(t);
  const agent = await weatherAgent(t, folder, ({ place, call }) => (place === "Oslo" && call === 3 ? { status: 400, message: "snowed in" } : undefined));
  await agent.start("map", folder.write("towns.csv", `task\n${demandFor("Bern")}`), "--name", "towns", "--out", "towns.jsonl");
  const server = await folder.serve(...agent.flags, "--tokens", "tokens.yaml");
  const ask = async (user, session, text) => (await server.post(`/v1/sessions/${session}/turns`, { text }, { token: TOKENS[user] })).body.session;
  const first = await ask("ann", "a", "Weather: Rome, Oslo");
  await server.request("DELETE", "/v1/sessions/a", { token: TOKENS.ann });
  await ask("ann", "b", "Weather: Oslo, Rome, Lima");
  await ask("bob", "a", "Bob's secret");
  assert.equal((await server.get("/v1/runs")).status, 401);
  assert.deepEqual((await server.get("/v1/runs", { token: TOKENS.bob })).body.runs.map(({ text }) => text), ["Bob's secret"]);
  assert.equal((await server.get(`/v1/runs/${first}`, { token: TOKENS.bob })).status, 404);

  const page = await open(t, `${server.url}/viewer`);
  await page.locator("dialog input").fill(TOKENS.ann);
  await page.keyboard.press("Enter");
  await page.getByText("2 runs").waitFor();
  assert.deepEqual(await listed(page), ["Weather: Oslo, Rome, Lima", "Weather: Rome, Oslo"]);
  await page.getByRole("checkbox").last().check();
  await page.getByRole("checkbox").first().click();
  const table = async (name) => (await page.getByRole("region", { name }).getByRole("row").allInnerTexts()).map((text) => text.replace(/\s+/g, " "));
  await page.getByRole("region", { name: "Run B" }).locator(".lane").nth(3).waitFor();
  assert((await table("Figures")).includes("Executors: failed 0 1 +1"));
  assert.match((await table("What was set up differently")).join(), /Request Weather: Rome, Oslo Weather: Oslo, Rome, Lima$/);
  const pairs = await table("2 of 3 executors differ");
  assert.match(pairs[1], /^Oslo . found .* failed .*snowed in another outcome$/);
  assert.match(pairs[2], /^Lima – . found .* only in B$/);
  await shoot(page, "compare");

  await server.request("DELETE", "/v1/user", { token: TOKENS.ann });
  await page.getByText("This cannot be shown: there is no such session.").waitFor();
  await page.getByRole("link", { name: "All runs" }).click();
  await page.getByText("There are no runs yet.").waitFor();
  server.child.kill("SIGKILL");
  await page.getByText("The server cannot be reached.").waitFor();

  const alone = await folder.serve(...agent.flags);
  const [job] = (await alone.get("/v1/runs")).body.runs;
  assert.deepEqual([job.kind, job.text, job.status], ["job", "towns", "done"]);
  const { runs: [shard] } = await (await fetch(`${alone.url}/v1/runs?in=${encodeURIComponent(job.id)}`)).json();
  const { stamp } = (await alone.get(`/v1/runs/${encodeURIComponent(shard.id)}`)).body;
  assert.equal((await fetch(`${alone.url}/v1/runs/${encodeURIComponent(shard.id)}?unless=${stamp}`)).status, 204);
  const guarded = await folder.serve(...agent.flags, "--tokens", "tokens.yaml");
  assert.equal((await guarded.get(`/v1/runs/${encodeURIComponent(shard.id)}`, { token: TOKENS.bob })).status, 404);
});

test("every released trace opens, with words for each step, and a damaged one says so", async (t) => {
  const folder = home(t);
  const traces = join(folder.path, "old");
  cpSync(join(ROOT, "tests/released/data/folder/traces"), traces, { recursive: true });
  mkdirSync(join(folder.path, "bad"));
  folder.write("bad/cut.jsonl", readFileSync(join(traces, "fork.jsonl"), "utf8").replace(/"end_turn"/, '"end_tune"'));
  const { url } = await folder.start("trace", "view", "old");
  const page = await open(t, url);
  const names = readdirSync(traces, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  assert(names.length > 10);
  for (const name of names) {
    const words = await page.evaluate(async (id) => {
      const [{ Turn }, { stepText }] = await Promise.all([import("./viewer_data.js"), import("./viewer_steps.js")]);
      const trace = await (await fetch(`v1/runs/${encodeURIComponent(id)}`)).json();
      return trace.turns.flatMap((data) => data.steps.map((step) => stepText(new Turn(trace, data), step)));
    }, name);
    for (const text of words) assert.doesNotMatch(text, /^$|undefined|NaN|no longer needs/, name);
    await page.goto(`${url}#${encodeURIComponent(name)}`);
    await page.locator(".run.ready .lane").first().waitFor();
  }
  await (await view(t, folder, "bad/cut.jsonl")).getByText(/damaged, and only what comes before is shown: line \d+/).waitFor();
  folder.write("bad/later.jsonl", readFileSync(join(traces, "fork.jsonl"), "utf8").replace('"version":1', '"version":99'));
  const bad = await view(t, folder, "bad");
  await bad.getByRole("link", { name: "later.jsonl" }).click();
  await bad.getByText(/This cannot be shown: line 1: .*99/).waitFor();
});

test("whatever goes wrong in a simulated turn, its critical path has no gap and each failed agent has an error", (t) => {
  const folder = home(t);
  for (let seed = 1; seed <= 20; ++seed) {
    folder.run("simulate", "--seed", String(seed), "--trace", "simulated.jsonl");
    for (const { summary, agents, ms } of JSON.parse(folder.run("trace", "show", "simulated.jsonl", "--json").stdout).turns) {
      const path = summary.critical_path;
      assert.deepEqual([...path.map(({ start_ms }) => start_ms), ms], [0, ...path.map(({ end_ms }) => end_ms)], `seed ${seed}`);
      for (const { status, error } of agents) assert.equal(error !== null, ["failed", "timed_out", "cancelled"].includes(status), `seed ${seed}`);
    }
  }
});

test("an exported file needs no server, keeps markup as text, and opens where a replay diverges", async (t) => {
  const folder = home(t);
  await (await weatherAgent(t, folder)).start("ask", `${MARKUP}: Rome, <img src=x>`, "--session", "s");
  const page = await open(t, exported(folder, "s"), PHONE);
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByRole("link", { name: /The model replies .* starts 2 executors/ }).click();
  await page.getByRole("heading", { name: /^Request 1 to breeze/ }).waitFor();
  await page.waitForURL(/step=\d/);
  assert.equal(await page.locator("h1").textContent(), `${MARKUP}: Rome, <img src=x>`);
  assert.equal(await page.locator("img").count(), 0);

  // Its recorded fork width was changed, so that today's machines decide otherwise.
  const file = `${ROOT}tests/fixtures/diverged.jsonl`;
  const diverged = await open(t, exported(folder, file));
  assert.match(await said(diverged), RegExp(`^Step ${/diverges in step (\d+)/.exec(folder.run("replay", file).stderr)[1]} `));
  assert.equal(await diverged.locator(".divergence").count(), 1);
  await shoot(diverged, "diverged");
});
