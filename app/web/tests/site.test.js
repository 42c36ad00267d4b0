// Uses the built site in headless Chromium, from a plain server on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import sirv from "sirv";

const SITE = process.env.HASHGROVE_SITE ?? fileURLToPath(new URL("../../../target/site", import.meta.url));
const PROJECTOR = { viewport: { width: 1280, height: 720 } };
const TABLET = { viewport: { width: 768, height: 1024 }, hasTouch: true, isMobile: true };
/** The lesson's picture on the projector, without its words and buttons. */
const STAGE = { x: 260, y: 260, width: 1000, height: 390 };

/** The page is one canvas, so its buttons are found by their places: this one on the tablet, the others on the projector. */
const NEXT = { x: 291, y: 1008 };
const OCCUPANCY = { x: 100, y: 235 };
const EXPORT = { x: 1237, y: 384 };
const PNG = { x: 457, y: 345 };
const DOWNLOAD = { x: 422, y: 422 };

let server, browser, origin;

before(async () => {
    server = createServer(sirv(SITE)).listen(0, "127.0.0.1");
    await once(server, "listening");
    origin = `http://127.0.0.1:${server.address().port}`;
    browser = await chromium.launch({
        executablePath: process.env.HASHGROVE_CHROMIUM ?? "/usr/bin/chromium",
        chromiumSandbox: process.getuid?.() !== 0,
    });
});

after(async () => {
    await browser?.close();
    server.close();
});

/** Opens `link` for `use`, and then fails if the page logged an error, or asked another host for anything. */
async function withPage(link, options, use) {
    const page = await browser.newPage(options);
    const faults = [];
    page.setDefaultTimeout(120_000);
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => new URL(request.url()).origin !== origin && faults.push(request.url()));
    await page.goto(`${origin}/#${link}`);
    await page.locator("#loading").waitFor({ state: "detached" });
    await use(page);
    await page.close();
    assert.deepEqual(faults, []);
}

/** The part `clip` of the page, once it has stopped moving. */
async function atRest(page, clip) {
    for (let last = Buffer.of(); ; await page.waitForTimeout(800)) {
        const picture = await page.screenshot({ clip });
        if (picture.equals(last)) {
            return picture.toString("base64");
        }
        last = picture;
    }
}

test("a link opens a step, and the keys go through the lesson", () =>
    withPage("ggm/2", PROJECTOR, async (page) => {
        const pictures = new Set([await atRest(page, STAGE)]);
        for (const step of [3, 4]) {
            await page.keyboard.press("ArrowRight");
            await page.waitForURL(`**/#ggm/${step}`);
            pictures.add(await atRest(page, STAGE));
        }
        assert.equal(pictures.size, 3);
    }));

test("every screen, and every step of every lesson, shows without an error", () =>
    withPage("overview", PROJECTOR, async (page) => {
        for (const [key, link] of ["tune", "analyse", "run", "recordings", "merkle/1"].entries()) {
            await page.keyboard.press(`Control+${key + 2}`);
            await page.waitForURL(`**/#${link}`);
        }
        const lessons = new Set();
        for (let lesson = 0; lesson < 10; lesson++) {
            for (let link; link !== page.url(); await drawn(page)) {
                link = page.url();
                await page.keyboard.press("PageDown");
            }
            const [name, step] = new URL(page.url()).hash.split("/");
            assert.ok(step >= 7, page.url());
            lessons.add(name);
            await page.keyboard.press("ArrowDown");
            await drawn(page);
        }
        assert.equal(lessons.size, 10);
    }));

/** Waits until the page has had time to take in a key and show the result. */
async function drawn(page) {
    await page.evaluate(async () => {
        for (let frame = 0; frame < 3; frame++) {
            await new Promise(requestAnimationFrame);
        }
    });
}

test("on a tablet, a finger presses Next, and a new address is followed", () =>
    withPage("merkle", TABLET, async (page) => {
        await page.waitForURL("**/#merkle/1");
        await atRest(page);
        await page.touchscreen.tap(NEXT.x, NEXT.y);
        await page.waitForURL("**/#merkle/2");
        await page.goto(`${origin}/#roofline/99`);
        await page.waitForURL("**/#roofline/8");
    }));

test("an export downloads", () =>
    withPage("analyse", PROJECTOR, async (page) => {
        for (const { x, y } of [OCCUPANCY, EXPORT, PNG]) {
            await atRest(page);
            await page.mouse.click(x, y);
        }
        const [download] = await Promise.all([page.waitForEvent("download"), page.mouse.click(DOWNLOAD.x, DOWNLOAD.y)]);
        assert.match(download.suggestedFilename(), /\.png$/);
        assert.equal(readFileSync(await download.path()).toString("latin1", 1, 4), "PNG");
    }));

test("it says that it is loading, and why it could not", async () => {
    const page = await browser.newPage();
    const request = new Promise((hold) => page.route("**/*.wasm", hold));
    await page.goto(origin, { waitUntil: "commit" });
    await page.getByText("Loading the lessons").waitFor();
    await page.route("**/*.wasm", (route) => route.abort());
    await (await request).abort();
    await page.getByText("It could not be loaded").waitFor();
    await page.close();
});

test("it is under 6 MB compressed", () => {
    const sizes = readdirSync(SITE).map((name) => gzipSync(readFileSync(join(SITE, name))).length);
    const bytes = sizes.reduce((sum, size) => sum + size);
    assert.ok(bytes < 6e6, `${bytes} bytes`);
});
