"""The commonest outright cues of some other languages, for which nothing was trained."""

import re

# In order of precedence: Spanish, Portuguese, French, German and Russian, then Chinese, Japanese and Korean.
_CUES = {
    "pain": (
        "cuántas veces|(?:segunda|tercera|cuarta|terceira|quarta) vez que|ya te (?:lo )?(?:dije|he dicho)"
        "|sigue fallando|quantas vezes eu|já te (?:disse|falei)|mesmo erro|mismo error"
        "|(?:deuxième|troisième|quatrième) fois que|encore la même|je t'ai déjà dit"
        "|schon wieder|immer wieder|zum (?:zweiten|dritten|vierten) mal|wie oft (?:muss|soll|noch)"
        "|сколько раз|(?:третий|который) раз|опять (?:та|то|тот) же|ты опять",
        "怎么又|又错|又出现|说了多少|说过多少|每次都(?:失败|报错|出错)"
        "|何度も|何回言|また同じ|몇 번을|또 같은|자꾸",
    ),
    "correction": (
        "eso no es|así no|está mal|te pedí|quise decir|deshaz|não é isso|está errado|eu pedi|desfaça|desfaz"
        "|ce n'est pas (?:ça|ce que)|c'est faux|pas comme ça|je voulais dire|das ist falsch"
        "|so nicht|ich meinte|rückgängig|nein, (?:nicht|das)|это не то"
        "|неправильно|я (?:просил|имел)а?|верни как было",
        "不对[，。,！]|不是这样|你搞错|我说的是|改回去"
        "|違います|そうじゃな|そうではな|元に戻して|그게 아니|틀렸|되돌려",
    ),
    "preference": (
        "(?:a partir )?de ahora en adelante|a partir de ahora|prefiero|(?:siempre|nunca) us[ae]s?|usa siempre"
        "|a partir de agora|prefiro|sempre use|désormais|dorénavant|à l'avenir|je préfère|utilise toujours"
        "|ab jetzt|ab sofort|in zukunft|ich bevorzuge|bitte immer"
        "|впредь|предпочитаю|(?:всегда|никогда не) используй",
        "以后都|以后请|以后不要|从现在开始|我更喜欢|永远不要|今後は|これからは|앞으로는|선호",
    ),
    "decision": (
        "decidimos|hemos decidido|nos quedamos con|vamos ficar com|on a décidé|nous avons décidé|on part sur"
        "|haben (?:uns )?entschieden|wir nehmen|wir bleiben bei|мы решили|остановимся на",
        "我们决定|决定用|就这么定|に決めま|を採用しま|でいきま|기로 했|기로 결정",
    ),
}
_PATTERNS = {kind: re.compile(rf"\b(?:{spaced})\b|{unspaced}") for kind, (spaced, unspaced) in _CUES.items()}


def foreign_kind(passage: str) -> str:
    lowered = passage.lower().replace("’", "'")
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(lowered)), "")
