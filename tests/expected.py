"""Values from independent programs that follow the definitions literally."""

# The keys end in a second chance's (every, fraction, sequential). The values are the mean and its
# standard error for best, final_best and final_mean.

#: By replacement: N = 50 on Trap(64), for 20 generations.
STEADY_STATE = {
    ("worst", None): ((54.1285, 0.031), (54.1285, 0.031), (53.0361, 0.032)),
    ("random", None): ((46.867, 0.0406), (45.7728, 0.0413), (39.7251, 0.0338)),
    ("random-elitist", None): ((49.1415, 0.0388), (49.1415, 0.0388), (42.2981, 0.032)),
    ("oldest", None): ((49.495, 0.0368), (48.6835, 0.0371), (43.0595, 0.0303)),
    ("oldest-elitist", None): ((50.6923, 0.0364), (50.6923, 0.0364), (44.6084, 0.03)),
    ("kill-tournament", None): ((53.234, 0.0331), (53.2253, 0.0331), (50.4002, 0.0308)),
    ("kill-tournament-elitist", None): ((53.2833, 0.0326), (53.2833, 0.0326), (50.4735, 0.0303)),
    ("conservative", None): ((48.8558, 0.0365), (48.252, 0.037), (41.7053, 0.028)),
    ("oldest", (2, 0.5, False)): ((50.8618, 0.0364), (50.5085, 0.0365), (47.5075, 0.0322)),
}
#: By problem and elites: N = 128, 64 bits, tournaments of 4, rate 0.05, for 100 generations.
GENERATIONAL = {
    ("onemax", 0, None): ((62.146, 0.0209), (59.69, 0.0319), (53.8749, 0.0174)),
    ("onemax", 1, None): ((63.202, 0.0196), (63.202, 0.0196), (55.7743, 0.0163)),
    ("onemax", 0, (2, 0.25, False)): ((63.849, 0.0113), (62.94, 0.0203), (58.9353, 0.0142)),
    ("onemax", 0, (2, 0.75, False)): ((64.0, 0.0), (63.986, 0.0037), (63.4176, 0.0047)),
    ("onemax", 0, (2, 0.75, True)): ((64.0, 0.0), (63.985, 0.0038), (63.4133, 0.0048)),
    ("onemax", 0, (25, 0.75, False)): ((62.317, 0.0202), (60.601, 0.0259), (58.2458, 0.0144)),
    ("trap", 0, None): ((55.34, 0.0494), (50.395, 0.0687), (37.0345, 0.0288)),
    ("trap", 1, None): ((56.556, 0.0537), (56.556, 0.0537), (40.083, 0.0288)),
    ("trap", 0, (2, 0.25, False)): ((57.785, 0.0541), (56.205, 0.0586), (46.5617, 0.0315)),
    ("trap", 0, (2, 0.75, False)): ((57.394, 0.0526), (57.259, 0.053), (56.0338, 0.0479)),
    ("trap", 0, (2, 0.75, True)): ((57.497, 0.0518), (57.376, 0.0519), (56.1393, 0.0469)),
    ("trap", 0, (25, 0.75, False)): ((55.342, 0.0488), (51.994, 0.058), (46.8612, 0.0296)),
}

# By replacement, population and start: the probability of takeover, t50, t99 and the mean.

EXACT = {
    ("worst", 50, "youngest"): (1.0, 123, 227, 128.93444),
    ("worst", 100, "youngest"): (1.0, 282, 492, 293.15155),
    ("worst", 500, "youngest"): (1.0, 1818, 2874, 1870.61772),
    ("random", 50, "youngest"): (0.51, 635, None, 405.40385),
    ("random", 100, "youngest"): (0.505, 1495, None, 956.84174),
    ("random", 500, "youngest"): (0.501, 10027, None, 6431.63644),
    ("random-elitist", 50, "youngest"): (1.0, 422, 777, 438.13738),
    ("random-elitist", 100, "youngest"): (1.0, 992, 1704, 1024.22317),
    ("random-elitist", 500, "youngest"): (1.0, 6611, 10174, 6776.26889),
    ("kill-tournament", 50, "youngest"): (0.990203995, 218, 470, 223.66842),
    ("kill-tournament", 100, "youngest"): (0.9950505, 507, 824, 517.46494),
    ("kill-tournament", 500, "youngest"): (0.999002004, 3339, 4752, 3395.15632),
    ("kill-tournament-elitist", 50, "youngest"): (1.0, 218, 359, 223.91288),
    ("kill-tournament-elitist", 100, "youngest"): (1.0, 506, 785, 517.71231),
    ("kill-tournament-elitist", 500, "youngest"): (1.0, 3339, 4721, 3395.40582),
    ("oldest", 8, "youngest"): (0.830736643, 18, None, 17.17847),
    ("oldest", 16, "youngest"): (0.813816739, 47, None, 45.33809),
    ("oldest", 8, "random"): (0.578712814, 25, None, 17.59857),
    ("oldest", 16, "random"): (0.539153601, 68, None, 45.74777),
    ("oldest-elitist", 8, "youngest"): (1.0, 17, 47, 19.00734),
    ("oldest-elitist", 16, "youngest"): (1.0, 46, 108, 49.78506),
    ("conservative", 8, "youngest"): (1.0, 28, 67, 30.25535),
    ("conservative", 16, "youngest"): (1.0, 73, 147, 76.26690),
}
LINEAR = {
    ("oldest", 50, "youngest"): (0.990203995, 218, 470, 223.66842),
    ("oldest", 100, "youngest"): (0.9950505, 507, 824, 517.46494),
    ("oldest", 500, "youngest"): (0.999002004, 3339, 4752, 3395.15632),
    ("oldest-elitist", 50, "youngest"): (1.0, 218, 359, 223.91288),
    ("oldest-elitist", 100, "youngest"): (1.0, 506, 785, 517.71231),
    ("oldest-elitist", 500, "youngest"): (1.0, 3339, 4721, 3395.40582),
    ("conservative", 50, "youngest"): (1.0, 326, 551, 335.94040),
    ("conservative", 100, "youngest"): (1.0, 757, 1207, 776.60663),
    ("conservative", 500, "youngest"): (1.0, 4996, 7241, 5093.11757),
}
#: From 10^6 runs each. Oldest's t50 from a random start is too noisy to give.
SIMULATED = {
    ("oldest", 50, "youngest"): (0.8023, 202, None, 194.4),
    ("oldest", 100, "youngest"): (0.7991, 463, None, 449.1),
    ("oldest", 500, "youngest"): (0.7978, 2973, None, 2906.0),
    ("oldest", 50, "random"): (0.5121, None, None, 194.6),
    ("oldest", 100, "random"): (0.5067, None, None, 449.4),
    ("oldest", 500, "random"): (0.5004, None, None, 2906.9),
    ("oldest-elitist", 50, "youngest"): (1.0, 199, 398, 209.9),
    ("oldest-elitist", 100, "youngest"): (1.0, 459, 857, 481.0),
    ("oldest-elitist", 500, "youngest"): (1.0, 2956, 4955, 3068.7),
    ("oldest-elitist", 50, "random"): (1.0, 204, 403, 214.5),
    ("oldest-elitist", 100, "random"): (1.0, 469, 868, 490.1),
    ("oldest-elitist", 500, "random"): (1.0, 3004, 5004, 3115.3),
    ("conservative", 50, "youngest"): (1.0, 305, 523, 314.0),
    ("conservative", 100, "youngest"): (1.0, 696, 1127, 715.7),
    ("conservative", 500, "youngest"): (1.0, 4461, 6588, 4561.4),
    ("conservative", 50, "random"): (1.0, 305, 525, 314.5),
    ("conservative", 100, "random"): (1.0, 697, 1130, 716.3),
    ("conservative", 500, "random"): (1.0, 4463, 6594, 4562.9),
}
