// Run by web.py: reads its order as JSON, opens the pages in Chromium, and prints what they found.
const fs = require("fs");
const { chromium } = require("playwright-core");

const SIZE = { width: 800, height: 450 };

async function open(browser, address) {
  const page = await browser.newPage({ viewport: SIZE });
  page.on("pageerror", (error) => {
    console.error(error);
    process.exitCode = 1;
  });
  page.on("console", (message) => {
    // Such as a track that has no target.
    if (message.text().startsWith("THREE")) console.error(message.text());
  });
  await page.goto(address, { waitUntil: "networkidle" });
  return page;
}

// The guide's page has the .glb on the left and the .vrma on the right.
async function checkGuide(browser, order) {
  const page = await open(browser, `${order.address}guide/`);
  const width = SIZE.width / 2;
  const moves = [];
  for (const x of [0, width]) {
    const seen = new Set();
    for (let i = 0; i < 4; i++) {
      seen.add((await page.screenshot({ clip: { ...SIZE, x, y: 0, width } })).toString("base64"));
      await page.waitForTimeout(100);
    }
    // One change could be the character appearing.
    moves.push(seen.size > 2);
  }
  if (order.guidePicture) await page.screenshot({ path: order.guidePicture });
  await page.close();
  return moves;
}

async function main(order) {
  const browser = await chromium.launch({
    executablePath: order.chromium,
    args: ["--disable-quic", "--enable-unsafe-swiftshader"],
  });
  try {
    const guideMoves = await checkGuide(browser, order);
    const jobs = [];
    for (const job of order.jobs) {
      const page = await open(browser, order.address);
      const text = await page.evaluate(async (job) => (await import("./in_page.js")).run(job), job);
      const { picture, ...found } = JSON.parse(text);
      if (job.picture) fs.writeFileSync(job.picture, picture.split(",")[1], "base64");
      jobs.push(found);
      await page.close();
    }
    console.log(JSON.stringify({ guideMoves, jobs }));
  } finally {
    await browser.close();
  }
}

main(JSON.parse(fs.readFileSync(0, "utf8")));
