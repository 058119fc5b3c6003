"""Words too common to say what a post is about."""

_ENGLISH = """a about above after again against ago all almost already also always am amp an and
another any anyone anything are around as at away back be because been before being between both but
by can cannot come could day days did do does doing done dont down each else even ever every
everyone few first for four from get gets getting give go goes going gonna got had has have having
he her here hers him his how i if im in into is it its just know last let like lol look made make
many may me might more most much must my myself need never new next no nobody not nothing now of off
oh ok on once one only or other our out over own please put really right rt said same say says see
she should since so some someone something still such take than thank thanks that the their them
then there these they thing things think this those though three through time to today too two u
under until up ur us use very via want was way we week well were what when where which while who why
will with without would yeah year years yes yet you your"""
_SPANISH = """ahora al algo alguien ante antes años aquí asi así aunque bien cada como cómo con
contra cual cuando cuándo de del desde día días donde dos el él ella ellos en entre era eres es esa
ese eso esta está estaba están estar estas este esto estos estoy fue ha había hace hacer han has
hasta hay he hemos hoy la las le les lleva llevo lo los mas más me mi mí mis mismo mucho muy nada
nadie ni nos nuestra nuestro nueva nuevo os otra otro para pero por porque pues que qué quien se
según ser si sí sido siempre sin sobre solo sólo son soy su sus también tan te tengo tiene tienen
toda todas todo todos tras tres tu tú tus un una unas uno unos va van vez vía ya yo"""
_FRENCH = """au aux avec ce ces cette chez dans des du elle est et il ils je leur mais mes moi mon
ne nous ont ou où par pas plus pour qui sa ses sont sur tout très une vous"""
_GERMAN = """aber auch auf aus bei das dass dem den der die ein eine einen für hat ich ist mit nach
nicht noch nur oder sich sie sind und vom von wie wir wird zu zum zur"""
_PORTUGUESE = """ao com da em essa esse eu foi isso já meu minha muito na não nas pela pelo pra seu
sua tem um uma você"""

STOPWORDS = frozenset(" ".join([_ENGLISH, _SPANISH, _FRENCH, _GERMAN, _PORTUGUESE]).split())
