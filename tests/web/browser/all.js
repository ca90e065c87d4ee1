// One program for all the tests, so that they share one browser.

import './console_test.js';
import './fleet_test.js';
import './layout_test.js';
import './maps_test.js';
import './matches_test.js';
import './notes_test.js';
import './outages_test.js';
import './rooms_test.js';
