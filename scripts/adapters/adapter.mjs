// An adapter for `ecbv audit`, on node:crypto. Put your library in `isValid`.
//
//     ecbv audit --curve P-256 --persistent --verdicts -- node adapter.mjs

import { createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

// The hash, and the DER of the AlgorithmIdentifier.
const CURVES = {
  "P-256": ["sha256", "301306072a8648ce3d020106082a8648ce3d030107"],
  Ed25519: [null, "300506032b6570"],
};

const der = (tag, ...parts) => {
  const content = Buffer.concat(parts);
  return Buffer.concat([Buffer.of(tag, content.length), content]);
};

// Bytes that are no key or no signature give false.
function isValid(curve, key, message, signature) {
  const [hash, algorithm] = CURVES[curve];
  const spki = der(0x30, Buffer.from(algorithm, "hex"), der(0x03, Buffer.of(0), key));
  try {
    return verify(hash, message, createPublicKey({ key: spki, format: "der", type: "spki" }), signature);
  } catch {
    return false;
  }
}

for await (const path of createInterface({ input: process.stdin })) {
  const records = readFileSync(path, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));
  const invalid = records.flatMap(({ curve, pub, msg, sig }, index) =>
    isValid(curve, ...[pub, msg, sig].map((hex) => Buffer.from(hex, "hex"))) ? [] : [index],
  );
  console.log([invalid.length ? 1 : 0, ...invalid].join(" "));
}
