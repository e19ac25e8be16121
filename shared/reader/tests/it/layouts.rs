//! Bills as utilities, hotels, shops and online services lay them out.

use crate::support::*;

#[test]
fn a_us_utility_bill_is_its_new_charges() {
    let page = "
Prairie Light & Power                          Account Number   4410-2287-19
PO Box 2210                                    Statement Date   03/06/2026
Des Moines, IA 50306                           Due Date         03/27/2026
www.prairielight.com

MAPLE DESIGN LLC
418 Walnut St
Ames, IA 50010

Account Summary
Amount of Last Bill                     $131.20
Payment Received 02/20/2026             -$100.00
Balance Forward                         $31.20
Electric Charges                        $104.50
State Sales Tax                         $6.27
Total Current Charges                   $110.77
Total Amount Due                        $141.97
Amount due after 03/27/2026             $144.10
";
    assert_eq!(
        row(&read(page)),
        "invoice | Prairie Light & Power | - | 2026-03-06 | 110.77 USD | tax 6.27"
    );
}

#[test]
fn a_british_energy_bill_is_its_charges_and_not_the_accounts_balance() {
    let page = "
Fenland Energy                                 Your energy bill
                                               Bill date: 9 March 2026
Oak Joinery Ltd                                Bill reference: 88120457
4 Mill Lane
Ely CB7 4AA

Your previous balance                   £80.00
Payments received                       £50.00
Electricity charges                     £120.00
VAT at 5%                               £6.00
Total charges for this period           £126.00
Your new balance                        £156.00

Fenland Energy is a trading name of Fenland Supply Limited, registered in England.
hello@fenlandenergy.co.uk
";
    assert_eq!(
        row(&read(page)),
        "invoice | Fenland Energy | 88120457 | 2026-03-09 | 126.00 GBP | tax 6.00"
    );
}

#[test]
fn a_us_folio_lists_charges_and_credits() {
    let page = "
The Larkspur Hotel
200 Harbor Blvd, San Diego, CA 92101

Guest Folio
Northwind Traders Inc                     Room:        412
9 Pine Street                             Arrival:     03/02/26
Austin, TX 78701                          Departure:   03/04/26
                                          Folio No:    558120

Date        Description              Charges      Credits
03/02/26    Room Charge              189.00
03/02/26    Occupancy Tax            19.85
03/03/26    Room Charge              189.00
03/03/26    Occupancy Tax            19.85
03/04/26    Visa                                  417.70
            Total                    417.70       417.70
            Balance Due              $0.00
";
    let row = offered(read(page));
    let tax =
        row.strip_prefix("invoice | The Larkspur Hotel | 558120 | 2026-03-04 | 417.70 USD | ");
    assert!(matches!(tax, Some("tax 39.70" | "tax -")), "{row}");
}

#[test]
fn a_marketplace_names_the_seller_in_a_sentence() {
    let page = "
Rechnung
                                         Zahlungsreferenznummer 7HG2K9
                                         Verkauft von Kabelwerk Nord GmbH
                                         USt-IDNr. DE123456788
MUSTER DESIGN GMBH
LINDENALLEE 12                           Rechnungsdatum
BERLIN, 10115                            /Lieferdatum        12 März 2026
DE                                       Rechnungsnummer     DE6-1182
                                         Zahlbetrag          23,98 €

Bestelldatum      10 März 2026
Beschreibung      Menge    Stückpreis (ohne USt.)   USt. %    Zwischensumme (inkl. USt.)
USB-Kabel         2        10,08 €                  19%       23,98 €
Versandkosten              0,00 €                             0,00 €
                           Gesamtpreis                        23,98 €
                           USt. %    Zwischensumme (ohne USt.)     USt.
                           19%       20,15 €                       3,83 €
";
    assert_eq!(
        row(&read(page)),
        "invoice | Kabelwerk Nord GmbH | DE6-1182 | 2026-03-12 | 23.98 EUR | tax 3.83"
    );
}

#[test]
fn a_cloud_invoice_has_its_total_before_its_details() {
    let page = "
Nimbus Cloud
Invoice
Account number: 5521-0098                 Invoice Number:        77120931
                                          Invoice Date:          April 3 , 2026
Bill to Address:                          TOTAL AMOUNT DUE ON April 3 , 2026     $54.12
Maple Design LLC
418 Walnut St, Ames, IA, 50010, US

This invoice is for the billing period March 1 - March 31 , 2026
Summary
Service Charges                           $54.12
Charges                                   $60.00
Credits                                   $10.00
Tax                                       $4.12
Total for this invoice                    $54.12

Service Provider:
Nimbus Cloud, Inc.
410 Cedar Ave North, Seattle, WA 98109
";
    assert_eq!(
        row(&read(page)),
        "invoice | Nimbus Cloud, Inc. | 77120931 | 2026-04-03 | 54.12 USD | tax 4.12"
    );
}

#[test]
fn a_french_telephone_bill_states_its_total_in_a_phrase() {
    let page = "
Ondea                                    Votre facture mobile
                                         n° de facture : 2026-031877
ATELIER MOREL SARL                       date de facture : 05/03/26
12 rue des Lilas
69003 LYON

abonnements, forfaits et options                 24,99 €
consommations                                    3,34 €
total HT                                         28,33 €
TVA 20 %                                         5,67 €
montant prélevé le 15/03/26                      34,00 €

Ondea, SA au capital de 1 000 000 € - 8 quai Branly 75007 Paris - RCS Paris 380 000 111
";
    assert_eq!(
        row(&read(page)),
        "invoice | Ondea, SA | 2026-031877 | 2026-03-05 | 34.00 EUR | tax 5.67"
    );
}

#[test]
fn a_spanish_summary_runs_across_the_page() {
    let page = "
Suministros Ebro, S.L.
CIF B50123456
Calle Mayor 3, 50001 Zaragoza

FACTURA        FECHA           CLIENTE
A-2291         04/03/2026      430012

Estudio Lara S.L.
Avenida Goya 9, 50006 Zaragoza

Concepto                 Cantidad     Precio       Importe
Papel A4                 10           4,50         45,00
Toner                    1            55,00        55,00

Base imponible      % IVA      Cuota IVA      TOTAL
100,00              21         21,00          121,00 €
";
    assert_eq!(
        row(&read(page)),
        "invoice | Suministros Ebro, S.L. | - | 2026-03-04 | 121.00 EUR | tax 21.00"
    );
}

#[test]
fn an_italian_utility_bill_is_called_a_bolletta() {
    let page = "
Lumea Energia S.p.A.
Via Po 20, 10123 Torino - P.IVA 01234567897

Gentile cliente
Studio Neri S.r.l.
Via Roma 5, 20121 Milano

Bolletta n. 4410023 del 09/03/2026
Periodo 01/01/2026 - 28/02/2026
Spesa per la materia energia             80,00 €
Spesa per oneri di sistema               20,00 €
Totale imposte e IVA                     22,00 €
Totale bolletta                          122,00 €
Scadenza 30/03/2026
";
    assert_eq!(
        row(&read(page)),
        "invoice | Lumea Energia S.p.A. | 4410023 | 2026-03-09 | 122.00 EUR | tax 22.00"
    );
}

#[test]
fn an_airline_receipt_has_a_date_of_travel() {
    let page = "
Skylark Airways
Passenger receipt
Ticket number: 125-2210044871
Date of travel: 20 April 2026
Date of purchase: 2 March 2026

Fare                                     GBP 140.00
Taxes, fees and charges                  GBP 46.20
Total paid                               GBP 186.20
";
    assert_eq!(
        row(&read(page)),
        "receipt | Skylark Airways | 125-2210044871 | 2026-03-02 | 186.20 GBP | tax -"
    );
}

#[test]
fn a_bill_is_older_than_its_printout() {
    let page = "
23.06.26, 11:09          Invoice | Plotwise
11/5/26
Plotwise Inc.
18 Main Street, Ames, IA 50010
Invoice ID 4410
Total                    48.00 USD
https://plotwise.test/invoices/4410          1/1
";
    assert_eq!(row(&read(page)), "invoice | Plotwise Inc. | 4410 | 2026-05-11 | 48.00 USD | tax -");
}

#[test]
fn a_column_of_prices_without_tax_is_not_tax() {
    let page = "
Papeterie Roux SAS
Invoice number: F-77
Invoice date: 4 March 2026

Description              Tax
Binders                  20.00 €
Paper                    80.00 €
Net total                100.00 €
Tax total                0.00 €
Total                    100.00 €
";
    assert_eq!(
        row(&read(page)),
        "invoice | Papeterie Roux SAS | F-77 | 2026-03-04 | 100.00 EUR | tax 0.00"
    );
}

#[test]
fn a_subscription_names_its_next_charge() {
    let page = "
Plotwise
Thanks for your payment
Invoice #A-4410
Billed on Mar 4, 2026
Next charge: $120.00 on Mar 4, 2027

Annual plan                   $120.00
Promo (first year)            -$30.00
Total                         $90.00 USD
Paid                          $90.00

Plotwise Inc. · 18 Main Street · Ames, IA 50010
";
    assert_eq!(
        row(&read(page)),
        "invoice | Plotwise Inc. | A-4410 | 2026-03-04 | 90.00 USD | tax -"
    );
}
