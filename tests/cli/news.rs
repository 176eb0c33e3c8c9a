//! Made-up news in three scripts: an article draws its words from one topic, so there is something to learn.

use std::ops::RangeInclusive;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

pub struct Language {
    /// Topics between bars, the last being the words that all of them use.
    words: &'static str,
    space: &'static str,
    stop: &'static str,
}

pub const ENGLISH: Language = Language {
    words: "ferry harbour island boat|bank loan interest debt|goal match striker league|rain storm wind flood|\
            doctor nurse vaccine clinic|violin concert choir opera|wheat farmer harvest barn|comet orbit planet moon|\
            judge trial verdict jury|school pupil teacher exam|bread oven flour baker|vote ballot party mayor|\
            the today said new after more",
    space: " ",
    stop: ".",
};

pub const KOREAN: Language = Language {
    words: "여객선이 항구에서 섬으로 선박은|은행이 대출을 금리가 부채는|득점을 경기에서 공격수가 리그는|폭우가 태풍이 강풍에 홍수로|\
            의사가 간호사는 백신을 병원에서|바이올린 공연을 합창단이 오페라|농부가 수확을 보리는 논밭에서|혜성이 궤도를 행성은 달에서|\
            판사가 재판에서 판결을 배심원|학교에서 학생이 교사는 시험을|빵집이 오븐에 밀가루를 제빵사|투표를 선거에서 정당이 시장은|\
            오늘 밝혔다 새로운 이후 더욱 그리고",
    space: " ",
    stop: ".",
};

pub const CHINESE: Language = Language {
    words: "渡轮 港口 岛屿 船只|银行 贷款 利率 债务|进球 比赛 前锋 联赛|暴雨 台风 大风 洪水|\
            医生 护士 疫苗 诊所|小提琴 音乐会 合唱 歌剧|小麦 农民 丰收 粮仓|彗星 轨道 行星 月球|\
            法官 审判 判决 律师|学校 学生 教师 考试|面包 烤箱 面粉 蛋糕|投票 选举 政党 市长|\
            今天 表示 已经 之后 更加 但是",
    space: "",
    stop: "。",
};

/// JSON Lines.
pub fn corpus(language: &Language, articles: usize, paragraphs: RangeInclusive<usize>) -> String {
    let mut topics = Vec::from_iter(language.words.split('|').map(|topic| Vec::from_iter(topic.split(' '))));
    let common = topics.pop().unwrap();
    let rng = &mut rand::rngs::ChaCha8Rng::seed_from_u64(1);
    let article = |id: usize| {
        let count = rng.random_range(paragraphs.clone());
        let mut sentence = || {
            let words =
                (0..8).map(|at| *if at % 3 == 1 { &common } else { &topics[id % topics.len()] }.choose(rng).unwrap());
            Vec::from_iter(words).join(language.space)
        };
        let headline = sentence();
        // A digit opens the second sentence, since a small letter would not.
        let paragraph = |_| [&sentence(), language.stop, language.space, "2 ", &sentence(), language.stop].concat();
        let body = Vec::from_iter((0..count).map(paragraph)).join("\n\n");
        format!("{}\n", json!({"id": id, "headline": headline, "body": body}))
    };
    (0..articles).map(article).collect()
}
