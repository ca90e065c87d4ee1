#!/usr/bin/env node
import { referee } from "lockstep-netcode";

import { coins } from "./coins.js";

await referee(coins);
