// A panel takes the state and returns the elements that show its game.

import { beetle } from "./beetle.js";
import { dice } from "./dice.js";
import { freeRoll } from "./free-roll.js";
import { hazard } from "./hazard.js";
import { shipCaptainCrew } from "./ship-captain-crew.js";
import { threeMan } from "./three-man.js";

export const panels = { hazard, beetle, "ship-captain-crew": shipCaptainCrew, "three-man": threeMan, dice, "free-roll": freeRoll };
