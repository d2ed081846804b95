// The mat by itself, for players who are about to begin DICE.

import { openSheet } from "../sheet.js";
import { mat } from "../steps/mat.js";

export const open = () => openSheet(mat);
