// Run by validate-gltf.sh, with its arguments. Prints a line for each file, then its faults.
const fs = require("fs");
const validator = require("gltf-validator");

const ERROR = 0;
const WARNING = 1;

async function issuesOf(file) {
  const bytes = new Uint8Array(fs.readFileSync(file));
  const { issues } = await validator.validateBytes(bytes, { maxIssues: 0 });
  return issues.messages.filter((issue) => issue.severity <= WARNING);
}

// The character's own animations move up by one, so their numbers cannot be compared.
function identify(issue) {
  return `${issue.code} ${issue.pointer?.replace(/^\/animations\/\d+/, "/animations")}`;
}

function without(issues, known) {
  const left = known.map(identify);
  return issues.filter((issue) => {
    const index = left.indexOf(identify(issue));
    if (index >= 0) left.splice(index, 1);
    return index < 0;
  });
}

async function main(words) {
  let known = [];
  while (words.length > 0) {
    const file = words.shift();
    if (file === "--character") {
      known = await issuesOf(words.shift());
      continue;
    }
    const issues = without(await issuesOf(file), known).sort((a, b) => a.severity - b.severity);
    const errors = issues.filter((issue) => issue.severity === ERROR).length;
    const besides = known.length > 0 ? `, besides the character's own ${known.length}` : "";
    console.log(`${file}: ${errors} errors, ${issues.length - errors} warnings${besides}`);
    for (const issue of issues.slice(0, 10)) console.log(`  ${issue.pointer}: ${issue.message}`);
    if (errors > 0) process.exitCode = 1;
  }
}

main(process.argv.slice(2));
