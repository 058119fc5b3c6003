"""Function words, which are never a phrase on their own.

Published lists also hold words such as "bill", "interest" and "cuenta", which
carry the meaning of a post about a bank.
"""

from string import ascii_lowercase

_ENGLISH = """
about above after again against all also am an and any are aren't as at be because been before
being below between both but by can can't cannot could couldn't did didn't do does doesn't doing
don't dont down during each else ever few for from further get got had hadn't has hasn't have
haven't having he her here hers herself him himself his how i'd i'll i'm i've if im in into is
isn't it its itself just let me might more most much must my myself no nor not now of off on once
one only or other our ours ourselves out over own same shall she should shouldn't so some such
than that the their theirs them themselves then there these they they're this those through to too
under until up us very via was wasn't we we'll we're we've were weren't what when where which
while who whom why will with won't would wouldn't yes yet you you'll you're you've your yours
yourself
"""

_SPANISH = """
al algo algunas algunos ante antes aquel aqui aquí asi así aun aún bien cada como cómo con contra
cual cuál cuando cuándo de del desde donde dónde durante el él ella ellas ellos en entre era eran
eres es esa esas ese eso esos esta está estaba estamos están estar estas estás este esto estos
estoy fue fueron ha haber había hace han has hasta hay he la las le les lo los mas más me mi mí
mis mucho muchos muy nada ni no nos nosotros nuestra nuestro os otra otras otro otros para pero
poco por porque que qué quien quién se sea ser será si sí sin sobre somos son soy su sus también
tan tanto te tengo ti tiene tienen toda todas todo todos tu tú tus un una unas uno unos va vamos
ya yo
"""

STOP_WORDS = frozenset([*_ENGLISH.split(), *_SPANISH.split(), *ascii_lowercase])
