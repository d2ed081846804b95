// What the module adds to Foundry, for checking it against Foundry's published types.
import "fvtt-types";

declare module "fvtt-types/configuration" {
  interface SettingConfig {
    "dicewatch.address": string;
    "dicewatch.code": string;
  }
  interface FlagConfig {
    ChatMessage: { dicewatch: { calls: number[] } };
  }
}
