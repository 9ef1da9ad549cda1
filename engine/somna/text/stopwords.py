"""Function words, which say how a question is put and nothing of what it asks.

A small store cannot learn them from document frequency. Negations are absent on purpose, and so
is any foreign word that is also an English or programming term (die, war, man, os, es, del, var).
"""

_BY_LANGUAGE = {
    "English": """
        a about again also am an and any anybody anyone anything are as at be because been being
        both but by can could did do does doing done each either else ever for from further had
        has have having he her here hers herself him himself his how i if in into is it its itself
        just may me might mine much must my myself of on onto or ought our ours ourselves please
        shall she should so some somebody someone something such than that the their theirs them
        themselves then there these they this those to too upon us very was we were what whatever
        when whenever where whether which while who whom whose why will with would you your yours
        yourself
    """,
    "German": """
        aber als auch auf aus bei das dass dem den der des ein eine einem einen einer für haben
        ich im ist kann können mit muss nach oder sich sie sind und vom von wann warum welche
        welcher wenn wer werden wie wir wird wo zu zum zur
    """,
    "Spanish": """
        al como cómo cuál cuándo cuánto dónde el él está están hay la las lo los para pero por
        porque que qué quién se su sus un una unas unos
    """,
    "French": """
        au aux avec ce ces cette dans du elle est et il ils je le les leur nous ou où pourquoi
        quand quel quelle quels qui quoi sont sur une vous
    """,
    "Turkish": "bir bu için ile kaç mı mu mü nasıl ne neden nedir nerede şu ve veya hangi",
    "Russian": """
        а бы был была было были в во вы где да для до если есть же за и из или как какая какие
        какой когда кто к ли мы на о об он она они от по почему при с со то у что это я
    """,
    "Arabic": """
        أن إن ان إلى الى أو او أي أين التي الذي ثم على عن في قد كان كم كيف لماذا ما ماذا متى مع من
        هذا هذه هل هو هي و
    """,
}

STOPWORDS = frozenset(word for words in _BY_LANGUAGE.values() for word in words.split())
FOREIGN_STOPWORDS = STOPWORDS - frozenset(_BY_LANGUAGE["English"].split())
