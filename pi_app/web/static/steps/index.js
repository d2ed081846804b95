// Setting a table up. A step is { title, draw(body, done) }.

import { aim } from "./aim.js";
import { calibration } from "./calibration.js";
import { lights } from "./lights.js";
import { testThrow } from "./test-throw.js";

/** The first-run guide, in order. The owner's menu offers each of these by itself too. */
export const guide = [aim, calibration, testThrow, lights];

/** Only in the owner's menu. */
export const extras = [];
