"""Words too common to say what a post is about: the classifier's, and more."""

from classifier.papers.stop_words import STOP_WORDS

_ENGLISH = """ago almost already always amp another anyone anything around away back come day days
done even every everyone first four gets getting give go goes going gonna know last like lol look
made make many may need never new next nobody nothing oh ok please put really right rt said say
says see since someone something still take thank thanks thing things think though three time today
two ur use want way week well without yeah year years"""
_SPANISH = """ahora alguien años aunque día días dos hacer hemos hoy lleva llevo mismo nadie nueva
nuevo pues según sido siempre solo sólo tras tres van vez vía"""
_FRENCH = """au aux avec ce ces cette chez dans des du elle est et il ils je leur mais mes moi mon
ne nous ont ou où par pas plus pour qui sa ses sont sur tout très une vous"""
_GERMAN = """aber auch auf aus bei das dass dem den der die ein eine einen für hat ich ist mit nach
nicht noch nur oder sich sie sind und vom von wie wir wird zu zum zur"""
_PORTUGUESE = """ao com da em essa esse eu foi isso já meu minha muito na não nas pela pelo pra seu
sua tem um uma você"""

STOPWORDS = STOP_WORDS.union(*map(str.split, [_ENGLISH, _SPANISH, _FRENCH, _GERMAN, _PORTUGUESE]))
