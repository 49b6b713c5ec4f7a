// The few fields of the SCIP format that scoring reads.

import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

export interface Occurrence {
  /** The line, the first column and the column after the last, from 0, in UTF-16 units. */
  range: [number, number, number];
  symbol: string;
  isDefinition: boolean;
}

const UTF16_POSITIONS = 2;

export function encode(root: string, version: string, documents: Map<string, Occurrence[]>): Uint8Array {
  const out = new BinaryWriter();
  const text = (field: number, value: string) => out.tag(field, WireType.LengthDelimited).string(value);
  const message = (field: number, write: () => void) => {
    out.tag(field, WireType.LengthDelimited).fork();
    write();
    out.join();
  };
  message(1, () => {
    message(2, () => {
      text(1, "typescript");
      text(2, version);
    });
    text(3, `file://${root}`);
  });
  for (const [path, occurrences] of documents) {
    message(2, () => {
      text(1, path);
      for (const { range, symbol, isDefinition } of occurrences) {
        message(2, () => {
          message(1, () => range.map((part) => out.int32(part)));
          text(2, symbol);
          out.tag(3, WireType.Varint).int32(Number(isDefinition));
        });
      }
      out.tag(6, WireType.Varint).int32(UTF16_POSITIONS);
    });
  }
  return out.finish();
}
