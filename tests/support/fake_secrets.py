"""Values that look like secrets. They are built from parts, so that no scanner takes this file for a leak."""

RANDOM = "q7Zr2Lm9" + "Xc4Vb8Nk" + "3Hs6Dw1F" + "t5Gy0Pj2" + "Ue8A"
KEY = "sk-" + RANDOM
