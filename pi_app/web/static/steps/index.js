// Setting a table up. A step is { title, draw(body, done, foot) }, as `begin` in sheet.js describes.

import { clips } from "../sheets/clips.js";
import { logos } from "../sheets/logos.js";
import { aim } from "./aim.js";
import { calibration } from "./calibration.js";
import { camera } from "./camera.js";
import { discord } from "./discord.js";
import { foundry } from "./foundry.js";
import { lights } from "./lights.js";
import { mat } from "./mat.js";
import { naming } from "./naming.js";
import { strip } from "./strip.js";
import { testThrow } from "./test-throw.js";

/** The first-run guide, in order. The owner's menu offers each of these by itself too. */
export const guide = [camera, aim, calibration, testThrow, lights];

/** Only in the owner's menu. */
export const extras = [mat, strip, logos, clips, naming, discord, foundry];
