"""What is read of languages other than English: yes, no, a question, and the few acts that cannot be undone.

Each pattern is for text in lower case. Scripts with no spaces between words come after the last ``\\b``.
"""

from decision_guards.evidence.verbs import Act
from decision_guards.evidence.words import wordset

SMALL_WORDS = wordset(
    "der das und ich ist nicht ein eine einen mir mein meine bitte den für mit wie du el la los las que por para una "
    "un es mi de del con y en le les une est et pour des je mon vous il di che per não uma os com meu het een ik van "
    "mijn och att jag är nie się jest bir ve için yang dan saya"
)
"""These tell another language from English where its letters do not."""
SCRIPTS = r"[¿\u0400-\u04ff\u3040-\u9fff\uac00-\ud7af]"
"""These show one of the languages below, as the small words do."""

YES = (
    r"\b(?:s[íì]|si(?= ?$)|oui|ja|jawohl|sim|tak|ano|igen|evet|kyllä|iya|vâng|да|так|ναι|نعم|כן|네|예|ok(?:ay|é)?|vale"
    r"|claro|adelante|hazlo|h[áa]galo|proceda|de acuerdo|(?:est[áa]|parece|muy|très|tudo|va) b(?:ien|em|ene)"
    r"|perfe(?:cto|kt|tto|ito)|parfait|d.accordo?|vas.y|allez.y|ça (?:me va|marche|me convient)|pode ser|combinado"
    r"|certo|gerne?|passt|genau|einverstanden|in ordnung|klingt gut|mach das|akkoord|prima|graag|dobrze|zgoda|tamam"
    r"|olur|setuju|đồng ý"
    r"|хорошо|давай(?:те)?|согла[сш]\w+|подтверждаю|confirm[oe]|ac+ept[oe]|موافق)\b"
    r"|ตกลง|^ใช่|हाँ|हां|はい|お願い(?:いた)?します|で(?:大丈夫|いい|結構|構いません)(?:です)?"
    r"|\b(?:是的?|好的?|可以|行|确认|同意|没问题)[啊吧]?\b|좋아요|좋습니다"
)
THANKS = (
    r"\b(?:gracias|danke|dank|merci|grazie|obrigad[oa]|bedankt|dziękuję|teşekkür\w*|tack|terima kasih|спасибо|شكرا)\b"
    r"|ありがとう|谢谢|謝謝|感谢|감사합니다|धन्यवाद"
)
FILLERS = (
    r"\b(?:por favor|per favore|bitte|s.il (?:vous|te) plaît|lütfen|пожалуйста|muchas|vielen|beaucoup|mille|muito"
    r"|большое|me|mir|das|c.est)\b|ございます|どうも|それ"
)
"""Words that go with a yes and add nothing to it."""
NOT = (
    r"\b(?:no|nunca|sin|excepto|salvo|menos|ne|n'\w+|pas|jamais|sauf|sans|nicht\w*|kein\w*|nein|nie|niemals|außer|ohne"
    r"|non|tranne|não|exceto|nee|niet|geen|behalve|inte|nej|hayır|tidak|jangan|không|đừng|не|нет|кроме|لا)\b"
    r"|不|别|別|勿|除了|ない|ません|いいえ|やめ|禁止|以外|마세요|말|않|아니|नहीं"
)
DO_NOT = r"อย่า(?!ง)|ห้าม|ไม่ต้อง|(?<!\S)(?:đừng|jangan|huwag|älä|älkää|μην|μη|אל(?= ת)|मत|لا(?= ت))(?!\S)"
"""The word that makes an order a ban, in languages whose verbs are not known."""
BUT = (
    r"\b(?:pero|mais|aber|ma|mas|maar|ale|ama|но|nur|s[oó]lo|luego|después|später|tard|depois|dopo|потом|позже|lieber"
    r"|pr[eé]f[eiè]\w+|p[ie]+ns[aeo]\w*|consult\w+|réfléch\w+|überleg\w+|\w*denk\w*|подум\w+|düşün\w+)\b"
    r"|但|でも|けど|が、|考[え虑]|検討|想想|생각"
)
"""Words that limit an answer, or put it off."""
QUESTION = (
    r"(?:^|¿|, )\W*(?:\w{1,3} )?(?:qué|cuál|cuánt|cómo|dónde|quién|cuándo|quel|combien|comment|où|pourquoi|quand|was "
    r"|welche|wie (?!wäre)|wo |wer |wann|warum|qual|quant|come |dov[e']|perché|como |onde|hoe |wat |waar|welk|ile |jak"
    r"|gdzie|что|как|сколько|где|когда|почему).*[?？]|(?:nerede|nasıl|कहाँ|أين|كيف|متى|什么|多少|怎么|如何|哪|"
    r"いくら|何|どう|どこ|いつ|どれ|どちら|어디|언제|얼마|무엇)"
    r".*(?:[?？؟]|か。?$)"
    r"|\b(?:d[ií]game|dime|muéstr[ae]me|dites-moi|dis-moi|(?:sag|zeig)(?:en sie)? mir|dimmi|diga-me|vertel me"
    r"|(?:под|по)?скажи\w*|покажи\w*)\b|教えて|告诉我|알려"
)
"""A question that asks to be told something. One that a yes answers is as often a polite order."""
OR = r"\b(?:o|ou|oder|oppure|of|или)\b|还是|それとも"

# Only verbs in the forms of an order, so that "I did not get the refund" forbids nothing.
ACTS: dict[Act, str] = {
    "delete": r"\b(?:b[oó]rr[ae]|elim[ií]n[aei]|supprim|effac|l[öo]e?sch|entfern|cancell[ai]\b|rimuov"
    r"|apag[au]|exclu[ai]|remov[ae]r?\b|verwijder|usu[ńn]|radera|sil(?:in)?\b|hapus|xóa|удал|видал)"
    r"|删除|删掉|刪除|削除|消して|消さ|삭제|احذف",
    "cancel": r"\b(?:canc[eé]l|an+[uú]l|stornier(?!t|ung)|kündig|absag|sag\b.{1,60} ab\b|de baja|résili|disdi"
    r"|opzeg|avbok|odwoł|iptal|batal|hủy|отмен|скасу)|取消|退订|キャンセル|解約|취소|إلغاء|रद्द",
    "stop": r"\b(?:reinici|redémarr|arrêt|det[eé]n|stopp|neu ?start|riavvi|herstart|перезапус|перезагруз|останов)"
    r"|重启|停止|再起動|재시작",
    "send": r"\b(?:env[ií](?:es?|ar)|mand(?:es?|are?)|envo(?:ie|ye[rz])|invia(?:re|te)|(?:ver|ab)?(?:schick|send)e?n?"
    r"|(?:ver)?stu(?:ur|ren)|отправ(?:ь|ляй)\w*)\b|(?:送信し|送ら|送っ)(?:て|ないで)|[请别要]发|보내[지 ]",
    "spend": r"\b(?:pagues?|pagare?|reembols(?:es?|ar)|rimborsa(?:re|te)|(?:pay|rembours)e[rz]?|paie|betaal"
    r"|(?:(?:be)?zahl|erstatt|überweis)e?n?|(?:о|за)?плат[иь](?:те)?)\b|(?:返金し|支払[わっ]|振り込[まん])(?:て|で|ないで)"
    r"|[请别要](?:退款|付款|转账)|(?:환불|결제)[하해][지 ]",
}
REFUNDING = r"reembols|rembours|rimbors|erstatt|terugbeta|estorn|возвра|верну|返金|退款|환불"
"""In any form of the verb."""


def has_question(text: str) -> bool:
    """Whether it has a question mark, in any script."""
    return "?" in text or "\uff1f" in text or "\u061f" in text
